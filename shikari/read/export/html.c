#include "shikari/read/export/html.h"

#include "base/text.h"
#include "shikari/read/export/html_data.h"
#include "shikari/read/export/page_assets.h"
#include "shikari/read/export/pictures.h"
#include "shikari/read/views/amount.h"
#include "shikari/read/views/output.h"
#include "shikari/store/caveats.h"

#include <string.h>
#include <time.h>

struct page {
    struct canvas canvas;
    const struct mining *mining;
    const struct annotation_options *annotation_options;
};

static void write_fact(FILE *out, const char *name, const char *value)
{
    if (!*value)
        return;
    fputs("<div><dt>", out);
    output_markup(out, name);
    fputs("</dt><dd>", out);
    output_markup(out, value);
    fputs("</dd></div>", out);
}

static void write_date(const struct recording *recording, FILE *out)
{
    time_t started = (time_t)recording_figure(recording, FIGURE_STARTED);
    struct tm calendar;
    char text[64];

    if (started && gmtime_r(&started, &calendar) &&
        strftime(text, sizeof text, "%F %R UTC", &calendar))
        write_fact(out, "recorded", text);
}

static void write_mining(const struct page *page, FILE *out)
{
    const struct mined *mined = page->canvas.mined;
    struct hpci_buffer steps = {0};

    if (mined->total != mined->total_read)
        write_fact(out, "share of the recording",
                   amount_share(mined->total, mined->total_read).text);
    for (size_t i = 0; i < page->mining->step_count; i++) {
        const struct step *step = &page->mining->steps[i];

        hpci_buffer_printf(&steps, "--%s %s ", mining_step_name(step->kind),
                           step->argument ? step->argument : "");
    }
    write_fact(out, "mining", hpci_buffer_string(&steps));
    hpci_buffer_free(&steps);
}

static void write_facts(const struct page *page, FILE *out)
{
    const struct mined *mined = page->canvas.mined;
    const struct recording *recording = mined->recording;
    uint64_t duration = recording_figure(recording, FIGURE_DURATION), samples = 0;

    for (uint32_t i = 0; i < mined->sample_count; i++)
        samples += recording_weight(recording, mined->samples[i], WEIGHT_SAMPLES);
    if (mined->weight != WEIGHT_SAMPLES)
        write_fact(out, mined->weight_name, amount_of(mined->total, mined->weight_unit).text);
    write_fact(out, recording_is_exact(recording) ? "events" : "samples",
               amount_of(samples, "").text);
    if (duration)
        write_fact(out, "duration", amount_of(duration, "ns").text);
    write_fact(out, "event", recording_fact(recording, FACT_EVENT));
    write_fact(out, "rate", recording_fact(recording, FACT_RATE));
    if (recording->origins.count > 1)
        write_fact(out, "recordings merged", amount_of(recording->origins.count, "").text);
    else
        write_fact(out, "host", recording_fact(recording, FACT_HOST));
    write_date(recording, out);
    write_mining(page, out);
}

static void write_warning(void *out, const char *text)
{
    fputs("<p class=\"note\">", out);
    output_markup(out, text);
    fputs("</p>", out);
}

static void write_warnings(const struct recording *recording, FILE *out)
{
    if (*recording->damage)
        write_warning(
            out, "The file is damaged or cut short; only the part that could be read is shown.");
    caveats_each(recording, write_warning, out);
}

static void fill_slot(struct page *page, const char *slot)
{
    const struct recording *recording = page->canvas.mined->recording;
    FILE *out = page->canvas.out;

    if (hpci_starts_with(slot, "{{command}}"))
        output_markup(out, recording_fact(recording, FACT_COMMAND));
    else if (hpci_starts_with(slot, "{{style}}"))
        fputs(page_style, out);
    else if (hpci_starts_with(slot, "{{script}}"))
        fputs(page_script, out);
    else if (hpci_starts_with(slot, "{{data}}"))
        html_data_write(&page->canvas, page->annotation_options);
    else if (hpci_starts_with(slot, "{{facts}}"))
        write_facts(page, out);
    else if (hpci_starts_with(slot, "{{warnings}}"))
        write_warnings(recording, out);
    else if (hpci_starts_with(slot, "{{stacks}}"))
        stack_chart_write(&page->canvas);
    else if (hpci_starts_with(slot, "{{series}}"))
        for (uint32_t series = 0; series < recording->series.count; series++)
            series_chart_write(recording, series, NULL, out);
}

void html_write(const struct mined *mined, const struct mining *mining,
                const struct annotation_options *annotation_options, FILE *out)
{
    struct page page = {.mining = mining, .annotation_options = annotation_options};
    struct numbering functions = {0};
    const char *rest = page_template;

    canvas_init(&page.canvas, mined, out);
    page.canvas.page_functions = &functions;
    for (const char *slot; (slot = strstr(rest, "{{")); rest = slot + strcspn(slot, "}") + 2) {
        fwrite(rest, 1, (size_t)(slot - rest), out);
        fill_slot(&page, slot);
    }
    fputs(rest, out);
    numbering_free(&functions);
    canvas_free(&page.canvas);
}
