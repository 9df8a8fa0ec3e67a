#include "shikari/symbols/naming.h"

#include "base/array.h"
#include "base/text.h"
#include "base/thread.h"
#include "cli/exit.h"
#include "shikari/store/memory.h"
#include "shikari/symbols/binary_private.h"
#include "shikari/symbols/contents.h"
#include "shikari/symbols/generated.h"
#include "shikari/symbols/kallsyms.h"
#include "shikari/symbols/mapped.h"
#include "shikari/symbols/namer.h"

#include <pthread.h>
#include <string.h>

enum {
    FRAMES_PER_PROGRESS = 256,
    MAX_WARNINGS = 8,
    MAX_LISTED = 3,
};

_Static_assert((int)IMAGE_UNREAD == BINARY_UNREAD && (int)IMAGE_VDSO == BINARY_VDSO &&
                   (int)IMAGE_KERNEL == BINARY_KERNEL && (int)IMAGE_JIT == BINARY_JIT &&
                   (int)IMAGE_UNKNOWN == BINARY_UNKNOWN,
               "a binary's kind is stored as it is");

struct task {
    uint32_t binary, frame;
    uint64_t address;
    bool is_kernel; /* these come last */
};

struct run {
    struct catalog *catalog;
    struct binaries *binaries;
    struct naming_options options;
    HPCI_ARRAY32(struct task)
    tasks; /* by binary and address, so that one binary's tables are open at a time */
    struct binary **live;         /* by the catalog's id: those that the recorder holds */
    struct hpci_map warned;       /* the sentences so far */
    struct hpci_buffer not_found; /* the first few binaries that the user's places did not help */
    uint32_t not_found_count;
    pthread_t kernel_reader;
    bool has_kernel_reader;

    struct binary *binary;
    uint64_t code_start; /* of the last function whose code was added */
};

uint32_t naming_add_binary(struct catalog *catalog, struct binary *binary)
{
    const struct binary_identity *identity = &binary->identity;
    if (identity->kind == BINARY_UNKNOWN)
        return BINARY_NONE;
    if (binary->catalog == catalog && binary->catalog_id < catalog->binaries.count &&
        catalog->binaries.items[binary->catalog_id].size == identity->size &&
        catalog->binaries.items[binary->catalog_id].mtime_ns == (uint64_t)identity->mtime_ns &&
        catalog_text(catalog, catalog->binaries.items[binary->catalog_id].path) ==
            binary->catalog_path)
        return binary->catalog_id;
    struct build_id_text id = build_id_text(identity->build_id, identity->build_id_size);
    struct image image = {.kind = identity->kind,
                          .path = catalog_add_text(catalog, identity->path),
                          .build_id = catalog_add_text(catalog, id.text),
                          .machine = identity->machine,
                          .pid = identity->pid,
                          .uid = identity->uid,
                          .size = identity->size,
                          .mtime_ns = (uint64_t)identity->mtime_ns};
    binary->catalog = catalog;
    binary->catalog_path = catalog_text(catalog, image.path);
    binary->catalog_id = catalog_add_binary(catalog, &image);
    return binary->catalog_id;
}

static struct binary *find_binary(struct run *run, uint32_t id)
{
    if (run->live[id]) {
        mapped_verify(run->live[id]);
        return run->live[id];
    }
    const struct image *image = &run->catalog->binaries.items[id];
    if (id == BINARY_NONE || image->kind >= IMAGE_UNKNOWN)
        return binaries_unknown(run->binaries);
    struct binary_identity identity = {.kind = (enum binary_kind)image->kind,
                                       .path = catalog_text(run->catalog, image->path),
                                       .machine = (uint16_t)image->machine,
                                       .size = image->size,
                                       .mtime_ns = (int64_t)image->mtime_ns,
                                       .pid = image->pid,
                                       .uid = image->uid};
    identity.build_id_size =
        build_id_parse(catalog_text(run->catalog, image->build_id), identity.build_id);
    return binaries_find(run->binaries, &identity);
}

/* Samples may have reached the catalog by way of another, so binaries are matched by identity. */
static void list_live_binaries(struct run *run)
{
    struct catalog *catalog = run->catalog;
    struct catalog known;
    catalog_init(&known);
    struct hpci_map by_id = {0};
    for (uint32_t i = 0; i < run->binaries->all.count; i++) {
        struct binary *binary = run->binaries->all.items[i];
        if (binary->was_mapped && (binary->is_used || !binary->file.elf))
            hpci_map_put(&by_id, naming_add_binary(&known, binary), i);
        binary->catalog = NULL;
    }
    run->live = NEW_ARRAY(struct binary *, catalog->binaries.count);
    for (uint32_t id = 0; by_id.count && id < catalog->binaries.count; id++) {
        struct image image = catalog->binaries.items[id];
        image.path = catalog_add_text(&known, catalog_text(catalog, image.path));
        image.build_id = catalog_add_text(&known, catalog_text(catalog, image.build_id));
        const uint64_t *index = hpci_map_find(&by_id, catalog_add_binary(&known, &image));
        run->live[id] = index ? run->binaries->all.items[*index] : NULL;
    }
    hpci_map_free(&by_id);
    catalog_free(&known);
}

static int by_place(const void *left, const void *right)
{
    const struct task *a = left;
    const struct task *b = right;
    if (a->is_kernel != b->is_kernel)
        return a->is_kernel ? 1 : -1;
    return a->binary != b->binary ? HPCI_COMPARE(a->binary, b->binary)
                                  : HPCI_COMPARE(a->address, b->address);
}

static bool lacks_symbol(const struct catalog *catalog, uint32_t frame)
{
    const struct site *site = &catalog->sites.items[catalog->frames.items[frame].first_site];
    return catalog->functions.items[site->function].flags & FUNCTION_UNNAMED;
}

/* A perf map has no lines, and knows less of what was where than the recorder did. */
static bool may_gain(const struct catalog *catalog, uint32_t id)
{
    const struct frame *frame = &catalog->frames.items[id];
    if (catalog->binaries.items[frame->binary].kind == IMAGE_JIT)
        return lacks_symbol(catalog, id);
    return frame->binary != BINARY_NONE && !catalog->sites.items[frame->first_site].line;
}

static void list_tasks(struct run *run)
{
    const struct catalog *catalog = run->catalog;
    for (uint32_t id = BUILT_IN_FRAMES; id < catalog->frames.count; id++) {
        const struct frame *frame = &catalog->frames.items[id];
        bool is_kernel = catalog->binaries.items[frame->binary].kind == IMAGE_KERNEL;
        if (!frame->site_count || (run->options.again && may_gain(catalog, id)))
            or_die(HPCI_PUSH(&run->tasks,
                             (struct task){frame->binary, id, frame->address, is_kernel}));
    }
    hpci_sort(run->tasks.items, run->tasks.count, sizeof *run->tasks.items, by_place);
}

static const struct code *stored_code(const struct catalog *catalog, const struct task *task)
{
    for (uint32_t i = 0; i < catalog->codes.count; i++) {
        const struct code *code = &catalog->codes.items[i];
        if (task->address - code->address < code->size &&
            catalog->functions.items[code->function].binary == task->binary)
            return code;
    }
    return NULL;
}

/* With a debug file but no binary, the recording's own copy of the code gets lines and names. */
static bool renew_code(struct run *run, const struct task *task, struct function_code *read)
{
    const struct code *old = run->options.again ? stored_code(run->catalog, task) : NULL;
    if (!old)
        return false;
    *read = (struct function_code){.start = old->address,
                                   .size = old->size,
                                   .bytes = new_copy(old->bytes, old->size, 1),
                                   .targets = NEW_ARRAY(struct code_target, old->reference_count),
                                   .target_count = old->reference_count};
    function_code_read_lines(run->binary, read);
    for (uint32_t i = 0; i < old->reference_count; i++) {
        const struct reference *reference = &old->references[i];
        struct address_name name;
        name_address((struct code_address){run->binary, reference->address}, &name);
        read->targets[i].address = reference->address;
        read->targets[i].name = name.has_symbol && name.start == reference->address
                                    ? name.frames[name.depth - 1].function
                                    : catalog_text(run->catalog, reference->name);
    }
    return true;
}

static void add_code(struct run *run, uint32_t function, const struct task *task)
{
    struct catalog *catalog = run->catalog;
    struct function_code read;
    if (run->options.is_repeated && stored_code(catalog, task))
        return;
    if (function_code_read((struct code_address){run->binary, task->address}, &read) != 0 &&
        (run->binary->identity.kind != BINARY_FILE || !renew_code(run, task, &read)))
        return;
    struct line_row *lines = NEW_ARRAY(struct line_row, read.line_count);
    for (size_t i = 0; i < read.line_count; i++) {
        const struct code_line *line = &read.lines[i];
        lines[i].offset = (uint32_t)(line->address - read.start);
        lines[i].file = catalog_add_text(catalog, line->file);
        lines[i].line = line->line;
        lines[i].inlined = catalog_add_text(catalog, line->inlined);
        lines[i].outer_file = catalog_add_text(catalog, line->outer_file);
        lines[i].outer_line = line->outer_line;
    }
    struct reference *references = NEW_ARRAY(struct reference, read.target_count);
    for (size_t i = 0; i < read.target_count; i++) {
        references[i].address = read.targets[i].address;
        references[i].name = catalog_add_text(catalog, read.targets[i].name);
    }
    catalog_add_code(catalog, &(struct code){.address = read.start,
                                             .function = function,
                                             .size = (uint32_t)read.size,
                                             .line_count = (uint32_t)read.line_count,
                                             .reference_count = (uint32_t)read.target_count,
                                             .bytes = read.bytes,
                                             .lines = lines,
                                             .references = references});
    free(lines);
    free(references);
    function_code_release(&read);
}

/* A kernel module is a library of its own. */
static uint32_t library_of(struct catalog *catalog, uint32_t binary, const char *module)
{
    if (!module)
        return binary;
    struct image image = catalog->binaries.items[binary];
    image.path = catalog_add_text(catalog, module);
    return catalog_add_binary(catalog, &image);
}

static struct site make_site(struct catalog *catalog, uint32_t library,
                             const struct line_frame *frame, bool has_symbol)
{
    struct function function = {.binary = library, .flags = has_symbol ? 0 : FUNCTION_UNNAMED};
    function.name = catalog_add_text(catalog, frame->function);
    function.file = catalog_add_text(catalog, frame->definition_file);
    function.line = frame->definition_line;
    struct site site = {.function = catalog_add_function(catalog, &function), .line = frame->line};
    site.file = catalog_add_text(catalog, frame->file);
    return site;
}

static void name_frame(struct run *run, const struct task *task)
{
    struct catalog *catalog = run->catalog;
    struct address_name name;
    name_address((struct code_address){run->binary, task->address}, &name);
    if (catalog->frames.items[task->frame].site_count && !name.has_symbol)
        return;
    uint32_t library = library_of(catalog, task->binary, name.module);
    struct site sites[INLINE_DEPTH_MAX] = {{0}};
    for (uint32_t i = 0; i < name.depth; i++)
        sites[i] =
            make_site(catalog, library, &name.frames[name.depth - 1 - i], i > 0 || name.has_symbol);
    catalog_name_frame(catalog, task->frame, sites, name.depth);
    if (name.size && name.start != run->code_start && !run->options.without_code) {
        run->code_start = name.start;
        add_code(run, sites[0].function, task);
    }
}

static void warn(struct run *run, const char *sentence)
{
    if (!sentence || !run->options.warn || run->warned.count > MAX_WARNINGS ||
        hpci_map_find(&run->warned, (uintptr_t)sentence))
        return;
    hpci_map_put(&run->warned, (uintptr_t)sentence, 0);
    if (run->warned.count > MAX_WARNINGS)
        sentence = "more binaries lack names for such reasons; they show as library+0xADDRESS";
    run->options.warn(run->options.context, sentence);
}

static void list_if_not_found(struct run *run)
{
    struct binary *binary = run->binary;
    enum binary_kind kind = binary->identity.kind;
    if ((kind != BINARY_FILE && kind != BINARY_UNREAD) || binary_lines(binary) ||
        binary->names.debug_file.elf || binary_go_table(binary))
        return;
    if (run->not_found_count++ < MAX_LISTED)
        hpci_buffer_printf(&run->not_found, "%s%s", run->not_found.size ? ", " : "",
                           hpci_base_name(binary->identity.path));
}

static void warn_of_not_found(struct run *run)
{
    const struct binaries *set = run->binaries;
    struct hpci_buffer text = {0};
    hpci_buffer_printf(&text, "No debug file was found for %s",
                       hpci_buffer_string(&run->not_found));
    if (run->not_found_count > MAX_LISTED)
        hpci_buffer_printf(&text, " and %u more", run->not_found_count - MAX_LISTED);
    if (set->fetch_error)
        hpci_buffer_printf(&text, "; the servers in DEBUGINFOD_URLS gave no answer (%s).",
                           strerror(set->fetch_error));
    else
        hpci_buffer_printf(&text, "; one from the very same build must be %s.",
                           set->debuginfod ? "on a server in DEBUGINFOD_URLS"
                                           : "in the given directory");
    run->options.warn(run->options.context, hpci_buffer_string(&text));
    hpci_buffer_free(&text);
}

/* Names the tasks of one binary, and returns the index of the next binary's first. */
static uint32_t name_binary(struct run *run, uint32_t first)
{
    const uint32_t id = run->tasks.items[first].binary;
    if (run->has_kernel_reader && run->tasks.items[first].is_kernel) {
        pthread_join(run->kernel_reader, NULL);
        run->has_kernel_reader = false;
    }
    run->binary = find_binary(run, id);
    generated_catch_up(run->binary, !run->options.is_repeated);
    run->code_start = UINT64_MAX;
    bool has_news = false;
    uint32_t at = first;
    for (; at < run->tasks.count && run->tasks.items[at].binary == id; at++) {
        bool was_named = run->catalog->frames.items[run->tasks.items[at].frame].site_count;
        name_frame(run, &run->tasks.items[at]);
        has_news |= !was_named || lacks_symbol(run->catalog, run->tasks.items[at].frame);
        if (run->options.progress && at % FRAMES_PER_PROGRESS == 0)
            run->options.progress(run->options.context, at, run->tasks.count);
    }
    if (has_news)
        warn(run, binary_problem(run->binary));
    if (run->options.again)
        list_if_not_found(run);
    /* A JIT compiler goes on adding to its map. */
    if (!run->binary->was_mapped)
        binary_forget_all(run->binary);
    else if (!run->options.is_repeated || run->binary->identity.kind == BINARY_JIT)
        binary_forget_names(run->binary);
    return at;
}

static void *read_kernel(void *table)
{
    kallsyms_read(table);
    return NULL;
}

/* The kernel takes as long to list its symbols as the rest of a short recording takes to name, so
 * a thread reads them meanwhile. It touches nothing but its table. */
static void start_kernel_reader(struct run *run)
{
    const struct task *last = &run->tasks.items[run->tasks.count - 1];
    struct binary *kernel = last->is_kernel ? run->live[last->binary] : NULL;
    if (kernel && !run->tasks.items[0].is_kernel && !kernel->names.has_symbols)
        run->has_kernel_reader =
            hpci_thread_start(&run->kernel_reader, read_kernel, &kernel->names.symbols) == 0;
}

void naming_run(struct catalog *catalog, struct binaries *binaries,
                const struct naming_options *options)
{
    struct run run = {.catalog = catalog, .binaries = binaries};
    if (options)
        run.options = *options;
    list_tasks(&run);
    if (!run.tasks.count)
        return;
    list_live_binaries(&run);
    start_kernel_reader(&run);
    for (uint32_t at = 0; at < run.tasks.count;)
        at = name_binary(&run, at);
    if (run.not_found_count && run.options.warn)
        warn_of_not_found(&run);
    hpci_buffer_free(&run.not_found);
    hpci_map_free(&run.warned);
    free(run.live);
    free(run.tasks.items);
}

void naming_forget_tables(struct binaries *binaries)
{
    HPCI_EACH(binary, &binaries->all)
        binary_forget_names(*binary);
}
