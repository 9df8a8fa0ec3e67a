#include "shikari/read/views/size_summary.h"

#include "shikari/read/views/amount.h"
#include "shikari/read/views/prose.h"
#include "shikari/read/views/view.h"
#include "shikari/store/sizes.h"

enum {
    LARGEST_PARTS = 5,
    LARGEST_SYMBOLS = 10,
};

void size_summary_print_sums(const struct recording *recording, const char *before, FILE *out)
{
    const uint32_t stored = recording_find_weight(recording, WEIGHT_FILE_BYTES);

    prose(out, "%s%s: %s bytes in the file", before, recording_fact(recording, FACT_COMMAND),
          amount_of(recording_total(recording, stored), "").text);
    prose(out, "%s%s bytes loaded: text %s, data %s, bss %s", before,
          amount_of(recording_total(recording, recording->default_weight), "").text,
          amount_of(size_of_kind(recording, SIZE_TEXT), "").text,
          amount_of(size_of_kind(recording, SIZE_DATA), "").text,
          amount_of(size_of_kind(recording, SIZE_BSS), "").text);
}

static void print_largest(const struct mined *mined, enum group group, uint32_t rows, FILE *out)
{
    struct view view = {.mined = mined, .group = group, .max_rows = rows};

    view.out = (struct row_writer){.format = FORMAT_TABLE, .file = out, .width = prose_width(out)};
    fputc('\n', out);
    view_flat(&view);
    view_end(&view);
}

static bool has_source_files(const struct catalog *catalog)
{
    HPCI_EACH(function, &catalog->functions)
        if (function->file)
            return true;
    return false;
}

void size_summary_print_overview(const struct mined *mined, FILE *out)
{
    const uint32_t section = recording_find_detail(mined->recording, DETAIL_SECTION);

    if (!mined->total || section == mined->recording->detail_count)
        return;
    print_largest(mined, GROUP_DETAIL + section, LARGEST_PARTS, out);
    if (has_source_files(mined->catalog))
        print_largest(mined, GROUP_FILE, LARGEST_PARTS, out);
    print_largest(mined, GROUP_FUNCTION, LARGEST_SYMBOLS, out);
    fputc('\n', out);
    prose(out, "[SECTION] is what no symbol covers there, such as strings, tables or padding.");
    prose(out, "Next: --by section, --by file, --by function, --view tree, -o size.html");
}
