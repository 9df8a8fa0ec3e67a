#include "shikari/read/export/canvas.h"

#include "base/text.h"
#include "cli/svg.h"
#include "shikari/read/analyze/short_name.h"
#include "shikari/read/views/amount.h"
#include "shikari/read/views/output.h"
#include "shikari/store/caveats.h"

#include <string.h>
#include <sys/param.h>

#define CHARACTER_WIDTH 7.25 /* of a monospace font at 12 pixels */

enum {
    THIN_ROW_HEIGHT = 3,
    LINE_HEIGHT = 18,
    HEADING_HEIGHT = 60,
    HEADING_COLUMNS = 120,
    NOTE_COLUMNS = 160,
    LEGEND_COLUMNS = 28,
    FEWEST_LABEL_COLUMNS = 5,
    LOWEST_LABELLED_BOX = 13,
};

int rows_extent(struct rows rows, uint32_t depth)
{
    uint32_t tall = MIN(depth, rows.tall);

    return (int)tall * rows.height + (int)(depth - tall) * MIN(rows.height, THIN_ROW_HEIGHT);
}

void canvas_init(struct canvas *canvas, const struct mined *mined, FILE *out)
{
    *canvas = (struct canvas){.mined = mined, .out = out};
    tree_top_down(mined, &canvas->tree);
    palette_build(mined, &canvas->palette);
}

void canvas_free(struct canvas *canvas)
{
    tree_free(&canvas->tree);
    palette_free(&canvas->palette);
}

/* Returns the columns used. */
static size_t write_fitted(FILE *out, double x, double y, const char *attributes, const char *text,
                           size_t columns)
{
    struct hpci_buffer printable = {0}, fitted = {0};
    size_t used = hpci_text_fit(&fitted, output_printable(&printable, text), columns);

    svg_label(out, x, y, attributes, hpci_buffer_string(&fitted));
    hpci_buffer_free(&fitted);
    hpci_buffer_free(&printable);
    return used;
}

static void write_heading(const struct canvas *canvas)
{
    const struct mined *mined = canvas->mined;
    struct hpci_buffer text = {0};

    write_fitted(canvas->out, CANVAS_MARGIN, 28, "font-size=\"16\" font-weight=\"bold\"",
                 recording_fact(mined->recording, FACT_COMMAND), HEADING_COLUMNS);
    hpci_buffer_printf(&text, "%s: %s", mined->weight_name,
                       amount_of(mined->total, mined->weight_unit).text);
    if (mined->total != mined->total_read)
        hpci_buffer_printf(&text, " (%s of the recording)",
                           amount_share(mined->total, mined->total_read).text);
    write_fitted(canvas->out, CANVAS_MARGIN, 47, CANVAS_FAINT, hpci_buffer_string(&text),
                 NOTE_COLUMNS);
    hpci_buffer_free(&text);
}

/* The lines under a picture. With no stream, they are only measured. */
struct footer {
    FILE *out;
    int y;
};

static void add_legend(struct footer *footer, const struct palette *palette)
{
    double x = CANVAS_MARGIN;

    footer->y += LINE_HEIGHT + 6;
    for (uint32_t i = 0; footer->out && i < palette->legend_count; i++) {
        if (x + LEGEND_COLUMNS * CHARACTER_WIDTH > CANVAS_INNER_WIDTH)
            break;
        fprintf(footer->out,
                "<rect x=\"%.0f\" y=\"%d\" width=\"10\" height=\"10\" rx=\"2\" fill=\"%s\"/>", x,
                footer->y - 9, palette_of_binary(palette, palette->legend[i]).text);
        const char *name = palette->hues[palette->legend[i]] == CODE_JIT
                               ? "[jit]"
                               : catalog_library(palette->catalog, palette->legend[i]);
        size_t columns =
            write_fitted(footer->out, x + 15, footer->y, CANVAS_FAINT, name, LEGEND_COLUMNS);
        x += 30 + (double)columns * CHARACTER_WIDTH;
    }
}

/* Bytes of the text that go on one line: up to a space, where one is near enough. */
static size_t line_size(const char *text)
{
    size_t size = strnlen(text, NOTE_COLUMNS + 1);
    const char *space = size > NOTE_COLUMNS ? memrchr(text, ' ', size) : NULL;

    return space ? (size_t)(space - text) : strcspn(text + size, " ") + size;
}

static void add_warning(void *context, const char *text)
{
    struct footer *footer = context;
    struct hpci_buffer line = {0};

    for (; *text; text += strspn(text, " ")) {
        hpci_buffer_truncate(&line, 0);
        hpci_buffer_add(&line, text, line_size(text));
        text += line_size(text);
        footer->y += LINE_HEIGHT;
        if (footer->out)
            write_fitted(footer->out, CANVAS_MARGIN, footer->y, "fill=\"#8a5a00\" font-size=\"12\"",
                         hpci_buffer_string(&line), NOTE_COLUMNS);
    }
    hpci_buffer_free(&line);
}

/* Returns the height of the whole picture. */
static int write_footer(const struct canvas *canvas, FILE *out, int top)
{
    struct footer footer = {out, top};

    add_legend(&footer, &canvas->palette);
    caveats_each(canvas->mined->recording, add_warning, &footer);
    return footer.y + CANVAS_MARGIN;
}

void canvas_begin(struct canvas *canvas, int height)
{
    svg_begin(canvas->out, CANVAS_WIDTH, write_footer(canvas, NULL, HEADING_HEIGHT + height));
    write_heading(canvas);
    write_footer(canvas, canvas->out, HEADING_HEIGHT + height);
    fprintf(canvas->out,
            "<g transform=\"translate(%d %d)\" font-family=\"DejaVu Sans Mono, Menlo, monospace\" "
            "font-size=\"12\" fill=\"#1c2330\">\n",
            CANVAS_MARGIN, HEADING_HEIGHT);
}

void canvas_end(struct canvas *canvas)
{
    fputs("</g>\n", canvas->out);
    svg_end(canvas->out);
}

static void begin_box(struct canvas *canvas, uint32_t function, const char *detail)
{
    const char *library = catalog_function_library(canvas->mined->catalog, function);

    fputs("<g><title>", canvas->out);
    output_markup(canvas->out, catalog_function_name(canvas->mined->catalog, function));
    fputs(*library ? " in " : "", canvas->out);
    output_markup(canvas->out, library);
    fprintf(canvas->out, ": %s</title>", detail);
}

static size_t label_columns(struct box box)
{
    double columns = (box.width - 7) / CHARACTER_WIDTH;

    return box.height >= LOWEST_LABELLED_BOX && columns >= FEWEST_LABEL_COLUMNS ? (size_t)columns
                                                                                : 0;
}

void canvas_label(const struct canvas *canvas, struct box box, const char *attributes,
                  const char *text)
{
    if (label_columns(box))
        write_fitted(canvas->out, box.x + 4, box.y + box.height / 2 + 3.5, attributes, text,
                     label_columns(box));
}

static void label_function(const struct canvas *canvas, struct box box, uint32_t function)
{
    struct hpci_buffer name = {0};

    if (label_columns(box))
        short_name(&name, catalog_function_name(canvas->mined->catalog, function),
                   label_columns(box));
    canvas_label(canvas, box, "", hpci_buffer_string(&name));
    hpci_buffer_free(&name);
}

void canvas_box(struct canvas *canvas, struct box box, uint32_t function, const char *detail)
{
    bool roomy = box.height >= LOWEST_LABELLED_BOX;

    begin_box(canvas, function, detail);
    fprintf(canvas->out, "<rect x=\"%.1f\" y=\"%g\" width=\"%.1f\" height=\"%g\"%s fill=\"%s\"/>",
            box.x, box.y, box.width - (box.width > 3 ? 0.8 : 0), box.height - roomy,
            roomy && box.width > 6 ? " rx=\"2\"" : "",
            palette_of_function(&canvas->palette, function).text);
    label_function(canvas, box, function);
    fputs("</g>\n", canvas->out);
}
