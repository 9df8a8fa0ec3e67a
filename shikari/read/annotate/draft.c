#include "shikari/read/annotate/draft.h"

#include "cli/exit.h"
#include "shikari/store/memory.h"

#include <string.h>

enum {
    NAME_WIDTH = 48
};

struct annotation_row *draft_add_row(struct draft *draft, enum annotation_kind kind,
                                     struct hpci_buffer *text)
{
    struct annotation *annotation = draft->annotation;
    or_die(
        HPCI_PUSH(&annotation->rows, (struct annotation_row){.kind = kind,
                                                             .text = must(hpci_buffer_take(text)),
                                                             .file = "",
                                                             .callee = ANNOTATION_NONE,
                                                             .target_row = ANNOTATION_NONE}));
    return &annotation->rows.items[annotation->rows.count - 1];
}

void draft_add_gap(struct draft *draft)
{
    const struct annotation *annotation = draft->annotation;
    if (annotation->rows.count &&
        annotation->rows.items[annotation->rows.count - 1].kind == ANNOTATION_GAP)
        return;
    struct hpci_buffer text = {0};
    hpci_buffer_text(&text, "...");
    draft_add_row(draft, ANNOTATION_GAP, &text);
}

void draft_warn(struct draft *draft, const char *format, ...)
{
    struct annotation *annotation = draft->annotation;
    if (annotation->warning_count == ANNOTATION_MAX_WARNINGS)
        return;
    struct hpci_buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    hpci_buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    annotation->warnings[annotation->warning_count++] = must(hpci_buffer_take(&text));
}

size_t draft_name_width(const struct draft *draft)
{
    return draft->options->shortens_names ? NAME_WIDTH : SIZE_MAX;
}

static const char *why_unread(int error)
{
    if (error == -EPERM)
        return "it is private, and root does not take a recording's word for such a file";
    return error == -EINVAL ? "not a regular file" : strerror(-error);
}

static struct opened_file *opened_file_at(struct draft *draft, uint32_t path)
{
    for (uint32_t i = 0; i < draft->files.count; i++)
        if (draft->files.items[i].path == path)
            return &draft->files.items[i];
    const struct image *binary = &draft->catalog->binaries.items[draft->function->binary];
    const char *name = catalog_text(draft->catalog, path);
    /* Generated code is dated up to four seconds before its process began. */
    const uint64_t early_ns = binary->kind == IMAGE_JIT ? UINT64_C(4000000000) : 0;
    struct opened_file opened = {.path = path};
    opened.error = source_file_open(&opened.file, name, binary->uid, draft->options);
    if (opened.error)
        draft_warn(draft, "cannot read the source %s (%s); say where it is with --source-map", name,
                   why_unread(opened.error));
    /* Reproducible builds date their output at the epoch or a second after. */
    else if (binary->mtime_ns > 1000000000 &&
             opened.file.mtime_ns > (int64_t)(binary->mtime_ns + early_ns))
        draft_warn(draft,
                   "the source %s is newer than the binary, so its lines may have moved; rebuild "
                   "and record again",
                   name);
    or_die(HPCI_PUSH(&draft->files, opened));
    return &draft->files.items[draft->files.count - 1];
}

const char *draft_source_problem(struct draft *draft, uint32_t path)
{
    int error = opened_file_at(draft, path)->error;
    return error ? why_unread(error) : NULL;
}

bool draft_has_text(struct draft *draft, struct place place)
{
    if (!place.line)
        return false;
    struct opened_file *opened = opened_file_at(draft, place.file);
    if (place.line <= opened->file.line_starts.count)
        return true;
    if (!opened->error && !opened->is_short)
        draft_warn(draft,
                   "the source %s has no line %u, so it is not the one that was compiled; say "
                   "where that is with --source-map",
                   catalog_text(draft->catalog, place.file), place.line);
    opened->is_short = true;
    return false;
}

struct annotation_row *draft_add_source_row(struct draft *draft, struct place place)
{
    struct hpci_buffer text = {0};
    if (draft_has_text(draft, place))
        source_file_line(&opened_file_at(draft, place.file)->file, place.line, &text);
    else if (!place.line)
        hpci_buffer_text(&text, "(no line)");
    struct annotation_row *row = draft_add_row(draft, ANNOTATION_SOURCE, &text);
    row->file = catalog_text(draft->catalog, place.file);
    row->line = place.line;
    return row;
}

bool draft_owns(const struct draft *draft, const struct listing *listing)
{
    return listing->code->function == draft->annotation->function;
}

struct place draft_place(const struct draft *draft, const struct listing *listing, uint32_t index)
{
    const struct line_row *row = listing->instructions.items[index].line;
    if (row && draft_owns(draft, listing))
        return (struct place){row->outer_file, row->outer_line};
    if (row && row->inlined == draft->function->name)
        return (struct place){row->file, row->line};
    return (struct place){0};
}

void row_add_cost(const struct draft *draft, struct annotation_row *row, const struct cost *cost)
{
    if (cost->callee_weight > row->calls)
        row->callee = cost->callee;
    row->self += cost->self;
    row->calls += cost->calls;
    if (cost->sums && !row->sums)
        row->sums = NEW_ARRAY(struct weight_sum, draft->weight_count);
    if (cost->sums)
        weight_sums_add(row->sums, cost->sums, draft->weight_count);
}
