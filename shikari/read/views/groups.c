/* What the rows of each group are called. */
#include "base/text.h"
#include "shikari/read/analyze/match.h"
#include "shikari/read/views/name_column.h"
#include "shikari/read/views/view.h"
#include "shikari/store/accesses.h"
#include "shikari/store/generation.h"

#include <inttypes.h>

enum field {
    FIELD_END,
    /* Of a site. */
    FIELD_FUNCTION,
    FIELD_LIBRARY,
    FIELD_FILE,
    FIELD_LINE,
    FIELD_ADDRESS,
    /* Of a sample. */
    FIELD_THREAD,
    FIELD_TID,
    FIELD_PROCESS,
    FIELD_PID,
    FIELD_CPU,
    FIELD_LABEL,
    FIELD_REGION,
    FIELD_HOST,
    FIELD_RANK,
};

static const struct {
    const char *name;
    enum hpci_align align;
} fields[] = {
    [FIELD_FUNCTION] = {"function", HPCI_LEFT_CUT},
    [FIELD_LIBRARY] = {"library", HPCI_LEFT_CUT},
    [FIELD_FILE] = {"file", HPCI_LEFT_CUT},
    [FIELD_LINE] = {"line", HPCI_RIGHT},
    [FIELD_ADDRESS] = {"address", HPCI_RIGHT},
    [FIELD_THREAD] = {"thread", HPCI_LEFT},
    [FIELD_TID] = {"tid", HPCI_RIGHT},
    [FIELD_PROCESS] = {"process", HPCI_LEFT},
    [FIELD_PID] = {"pid", HPCI_RIGHT},
    [FIELD_CPU] = {"cpu", HPCI_RIGHT},
    [FIELD_LABEL] = {"label", HPCI_LEFT_CUT},
    [FIELD_REGION] = {"region", HPCI_LEFT_CUT},
    [FIELD_HOST] = {"host", HPCI_LEFT},
    [FIELD_RANK] = {"rank", HPCI_RIGHT},
};

static const struct {
    const char *name;
    enum field fields[6];
} groups[GROUP_DETAIL] = {
    [GROUP_FUNCTION] = {"function", {FIELD_FUNCTION, FIELD_LIBRARY}},
    [GROUP_LIBRARY] = {"library", {FIELD_LIBRARY}},
    [GROUP_FILE] = {"file", {FIELD_FILE, FIELD_LIBRARY}},
    [GROUP_LINE] = {"line", {FIELD_FUNCTION, FIELD_LIBRARY, FIELD_FILE, FIELD_LINE}},
    [GROUP_ADDRESS] = {"address",
                       {FIELD_FUNCTION, FIELD_LIBRARY, FIELD_ADDRESS, FIELD_FILE, FIELD_LINE}},
    [GROUP_THREAD] = {"thread", {FIELD_THREAD, FIELD_TID, FIELD_PROCESS, FIELD_PID}},
    [GROUP_PROCESS] = {"process", {FIELD_PROCESS, FIELD_PID}},
    [GROUP_CPU] = {"cpu", {FIELD_CPU}},
    [GROUP_LABEL] = {"label", {FIELD_LABEL}},
    [GROUP_REGION] = {"region", {FIELD_REGION}},
    [GROUP_HOST] = {"host", {FIELD_HOST}},
    [GROUP_RANK] = {"rank", {FIELD_RANK}},
    [GROUP_DATA_ADDRESS] = {"data-address", {FIELD_END}},
    [GROUP_CACHE_LINE] = {"cache-line", {FIELD_END}},
    [GROUP_PAGE] = {"page", {FIELD_END}},
};

int view_find_group(const struct recording *recording, const char *name, enum group *group)
{
    const char *names[GROUP_DETAIL + RECORDING_MAX_DETAILS];
    uint32_t count = GROUP_DETAIL + recording->detail_count;
    for (*group = 0; *group < count; ++*group) {
        names[*group] =
            *group < GROUP_DETAIL
                ? groups[*group].name
                : catalog_text(&recording->catalog, recording->details[*group - GROUP_DETAIL]);
        if (hpci_same_name(name, names[*group]) &&
            (!group_data_bytes(*group) || recording->has_data_addresses))
            return 0;
    }
    if (accesses_refuse(recording, name) < 0)
        return hpci_fail_context(-ENOENT, "--by");
    return hpci_fail_context(match_refuse(names, count, name, "grouping"), "--by");
}

/* Process IDs repeat across the runs of a merged recording. */
static bool needs_origin(const struct view *view, enum group group)
{
    return (group == GROUP_THREAD || group == GROUP_PROCESS ||
            (group_data_bytes(group) && group == view->group)) &&
           view->mined->recording->origins.count > 1;
}

void group_columns(struct view *view, enum group group)
{
    if (group >= GROUP_DETAIL) {
        uint32_t name = view->mined->recording->details[group - GROUP_DETAIL];
        const char *title = catalog_text(view->mined->catalog, name);
        if (hpci_same_name(title, DETAIL_OBJECT))
            name_column(&view->out, title);
        else
            row_writer_column(&view->out, title, HPCI_LEFT_CUT);
        return;
    }
    if (group_data_bytes(group))
        data_group_columns(view, group, groups[group].name);
    for (const enum field *field = groups[group].fields; *field; field++)
        if (*field == FIELD_FUNCTION)
            name_column(&view->out, fields[*field].name);
        else if (*field == FIELD_FILE && group == GROUP_FILE)
            path_column(&view->out, fields[*field].name);
        else
            row_writer_column(&view->out, fields[*field].name, fields[*field].align);
    for (enum field field = FIELD_HOST; field <= FIELD_RANK && needs_origin(view, group); field++)
        row_writer_column(&view->out, fields[field].name, fields[field].align);
}

static void text_cell(struct view *view, uint32_t text)
{
    if (text)
        row_writer_text(&view->out, catalog_text(view->mined->catalog, text));
    else
        row_writer_absent(&view->out);
}

static void number_cell(struct view *view, bool is_known, int64_t number)
{
    if (is_known)
        row_writer_integer(&view->out, number);
    else
        row_writer_absent(&view->out);
}

static void address_cell(struct view *view, uint32_t frame)
{
    char text[24];
    snprintf(text, sizeof text, "0x%" PRIx64,
             untagged(view->mined->catalog->frames.items[frame].address));
    if (frame < BUILT_IN_FRAMES)
        row_writer_absent(&view->out);
    else
        row_writer_text(&view->out, text);
}

/* A table has no room for folders, unless its rows are files. */
static void file_cell(struct view *view, uint32_t file)
{
    if (file && view->out.format == FORMAT_TABLE && view->group != GROUP_FILE)
        row_writer_text(&view->out, hpci_base_name(catalog_text(view->mined->catalog, file)));
    else
        text_cell(view, file);
}

static void site_cell(struct view *view, enum group group, enum field field,
                      const struct site *site)
{
    const struct catalog *catalog = view->mined->catalog;
    bool needs_own_name = site->function < BUILT_IN_FRAMES && groups[group].fields[0] == field;
    if (field == FIELD_FUNCTION || needs_own_name)
        row_writer_text(&view->out, catalog_function_name(catalog, site->function));
    else if (field == FIELD_LIBRARY)
        row_writer_text(&view->out, catalog_function_library(catalog, site->function));
    else if (field == FIELD_FILE)
        file_cell(view, site->file);
    else if (field == FIELD_LINE)
        number_cell(view, site->line, site->line);
    else
        address_cell(view, site->frame);
}

static void sample_cell(struct view *view, enum field field, const struct sample *sample)
{
    const struct thread *thread = &view->mined->catalog->threads.items[sample->thread];
    const uint32_t *facts = view->mined->recording->origins.items[thread->origin].facts;
    const uint32_t texts[] = {
        [FIELD_THREAD] = thread->name,   [FIELD_PROCESS] = thread->process,
        [FIELD_LABEL] = sample->label,   [FIELD_HOST] = facts[FACT_HOST],
        [FIELD_RANK] = facts[FACT_RANK], [FIELD_REGION] = sample->region,
    };
    if (field == FIELD_TID || field == FIELD_PID)
        row_writer_integer(&view->out, field == FIELD_TID ? thread->tid : thread->pid);
    else if (field == FIELD_CPU)
        number_cell(view, sample->cpu != SAMPLE_NO_CPU, sample->cpu);
    else
        text_cell(view, texts[field]);
}

void group_cells(struct view *view, enum group group, uint32_t example)
{
    const struct recording *recording = view->mined->recording;
    if (group >= GROUP_DETAIL) {
        text_cell(view, recording_detail(recording, example, group - GROUP_DETAIL));
        return;
    }
    if (group_data_bytes(group))
        data_group_cells(view, group, example);
    for (const enum field *field = groups[group].fields; *field; field++)
        if (group < GROUP_THREAD)
            site_cell(view, group, *field, &recording->catalog.sites.items[example]);
        else
            sample_cell(view, *field, &recording->samples.items[example]);
    for (enum field field = FIELD_HOST; field <= FIELD_RANK && needs_origin(view, group); field++)
        sample_cell(view, field, &recording->samples.items[example]);
}
