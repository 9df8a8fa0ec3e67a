#include "shikari/import/sizes.h"

#include "base/file.h"
#include "base/number.h"
#include "base/text.h"
#include "cli/exit.h"
#include "shikari/import/base/conversion.h"
#include "shikari/store/memory.h"
#include "shikari/store/progress.h"
#include "shikari/symbols/contents.h"
#include "shikari/symbols/portions.h"

#include <ar.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct sizing {
    struct conversion conversion;
    uint32_t whole, member; /* in the catalog's binaries; the same unless the file is an archive */
    uint32_t thread;
    uint64_t common_bytes;
    struct hpci_buffer text;
};

static uint32_t add_library(struct sizing *sizing, const char *path)
{
    struct catalog *catalog = sizing->conversion.catalog;

    return catalog_add_binary(catalog, &(struct image){.path = catalog_add_text(catalog, path)});
}

/* Every frame of a stack gets the portion's source file, so that no file's total holds another's.
 */
static uint32_t frame_for(struct sizing *sizing, struct function function, const char *name,
                          uint32_t file)
{
    struct catalog *catalog = sizing->conversion.catalog;

    function.name = catalog_add_text(catalog, name);
    const struct site site = {
        .function = catalog_add_function(catalog, &function), .file = file, .line = function.line};
    return conversion_named_frame(&sizing->conversion, function.binary, &site, 1);
}

/* What has no symbol is called after its section, in brackets. */
static const char *name_of(struct sizing *sizing, const struct portion *portion)
{
    if (portion->name)
        return portion->name;
    hpci_buffer_truncate(&sizing->text, 0);
    hpci_buffer_printf(&sizing->text, *portion->section->name == '[' ? "%s" : "[%s]",
                       portion->section->name);
    return hpci_buffer_string(&sizing->text);
}

static uint32_t stack_for(struct sizing *sizing, const struct portion *portion, uint32_t file)
{
    const struct function own = {.binary = sizing->member, .file = file, .line = portion->line};
    uint32_t frames[3], count = 0;

    frames[count++] = frame_for(sizing, own, name_of(sizing, portion), file);
    if (file)
        frames[count++] =
            frame_for(sizing, (struct function){.binary = sizing->whole, .file = file},
                      hpci_base_name(portion->file), file);
    if (portion->name || *portion->section->name != '[')
        frames[count++] = frame_for(sizing, (struct function){.binary = sizing->whole},
                                    portion->section->name, file);
    return catalog_add_stack(sizing->conversion.catalog, frames, count, false);
}

static void add_portion(void *context, const struct portion *portion)
{
    struct sizing *sizing = context;
    struct catalog *catalog = sizing->conversion.catalog;
    const struct section *section = portion->section;
    const uint32_t file = catalog_add_text(catalog, portion->file);
    const struct sample sample = {
        .stack = stack_for(sizing, portion, file), .thread = sizing->thread, .cpu = SAMPLE_NO_CPU};
    const uint64_t weights[] = {1, section->kind == SIZE_UNLOADED ? 0 : portion->size,
                                section->is_stored ? portion->size : 0};
    const uint32_t details[] = {catalog_add_text(catalog, section->name),
                                catalog_add_text(catalog, size_kind_name(section->kind)),
                                file ? file : catalog_add_text(catalog, "[unknown]")};

    conversion_add_sample(&sizing->conversion, &sample, weights, details);
}

static void add_outside_sections(struct sizing *sizing, const char *name, uint64_t size)
{
    const struct section section = {.name = name, .kind = SIZE_UNLOADED, .is_stored = true};

    if (size)
        add_portion(sizing, &(struct portion){.section = &section, .size = size});
}

static void explain_gaps(struct sizing *sizing, const struct binary *binary,
                         const struct sections *sections, struct portion_gaps gaps)
{
    struct conversion *conversion = &sizing->conversion;

    if (sections->are_segments)
        conversion_note(conversion, "The file lists no sections, so its segments are shown.");
    if (gaps.is_for_lto)
        conversion_note(conversion, "With -flto an object file has no machine code yet; give the "
                                    "linked program.");
    if (binary_problem(binary))
        conversion_note(conversion, "%s", binary_problem(binary));
    else if (gaps.lacks_symbols)
        conversion_note(conversion, "The file is stripped, so only what it exports has a name; "
                                    "install its debug file, or give --debug-dir.");
    else if (gaps.lacks_files)
        conversion_note(conversion, "There are no source files; build with -g to see them.");
    sizing->common_bytes += gaps.common_bytes;
}

/* Takes over the file. `path` is where its debug file is looked for. */
static int add_file(struct sizing *sizing, struct elf_file *file, const char *name,
                    const char *path)
{
    struct sections sections;
    int error = sections_of_file(file, name, &sections);
    struct binary *binary = binaries_adopt(sizing->conversion.binaries, path, file);

    if (!error) {
        explain_gaps(sizing, binary, &sections,
                     portions_each(binary, &sections, add_portion, sizing));
        add_outside_sections(sizing, "[headers]", sections.header_bytes);
        add_outside_sections(sizing, "[padding]", sections.padding_bytes);
    }
    HPCI_ARRAY_FREE(&sections.all);
    binary_forget_all(binary);
    return error ? error : sizing->conversion.error;
}

static int refuse_damaged(const char *name)
{
    return hpci_fail(EINVAL, "%s is cut short or damaged; copy or build it again", name);
}

static int refuse_foreign(const char *name, const void *start, size_t size)
{
    static const char *const kinds[][2] = {
        {"#!", "is a script; give the program that it starts"},
        {"!<thin>\n", "is a thin archive; give one of its object files, or make it without T"},
        {"BC\xc0\xde", "is LLVM bitcode; build without -flto, or give the linked program"},
    };

    if (size >= SELFMAG && memcmp(start, ELFMAG, SELFMAG) == 0)
        return refuse_damaged(name);
    for (size_t i = 0; i < HPCI_COUNT_OF(kinds); i++)
        if (size >= strlen(kinds[i][0]) && memcmp(start, kinds[i][0], strlen(kinds[i][0])) == 0)
            return hpci_fail(EINVAL, "%s %s", name, kinds[i][1]);
    return hpci_fail(EINVAL, "%s is not ELF; give a program, a library or an object file", name);
}

static int add_member(struct sizing *sizing, int fd, const Elf_Arhdr *header, int64_t offset)
{
    const size_t size = (size_t)header->ar_size;
    uint8_t *image = new_zeroed(size + 1, 1), start[SARMAG] = {0};
    struct hpci_buffer name = {0};
    struct elf_file file;

    if (pread(fd, image, size, offset) == (ssize_t)size)
        memcpy(start, image, size < sizeof start ? size : sizeof start);
    hpci_buffer_printf(&name, "%s in %s", header->ar_name, sizing->conversion.name);
    sizing->member = add_library(sizing, header->ar_name);
    int error = elf_file_open_image(&file, image, size)
                    ? add_file(sizing, &file, hpci_buffer_string(&name), header->ar_name)
                    : refuse_foreign(hpci_buffer_string(&name), start, sizeof start);
    sizing->member = sizing->whole;
    hpci_buffer_free(&name);
    return error;
}

/* The members whose names begin with a slash are the archive's own tables. */
static int add_archive(struct sizing *sizing, int fd, uint64_t size)
{
    Elf *archive = elf_version(EV_CURRENT) ? elf_begin(fd, ELF_C_READ, NULL) : NULL, *member;
    uint64_t counted = 0, end = SARMAG;
    int error = 0;

    for (Elf_Cmd next = ELF_C_READ; archive && !error && (member = elf_begin(fd, next, archive));) {
        const Elf_Arhdr *header = elf_getarhdr(member);
        const int64_t offset = elf_getbase(member);
        if (!header || header->ar_size < 0 || (uint64_t)header->ar_size > size) {
            error = refuse_damaged(sizing->conversion.name);
        } else {
            end = (uint64_t)(offset + header->ar_size);
            counted += *header->ar_name == '/' ? 0 : (uint64_t)header->ar_size;
            error = *header->ar_name == '/' ? 0 : add_member(sizing, fd, header, offset);
        }
        next = elf_next(member);
        elf_end(member);
    }
    elf_end(archive);
    if (!error && (end > size || size - end > 1))
        return refuse_damaged(sizing->conversion.name);
    add_outside_sections(sizing, "[headers]", error ? 0 : size - counted);
    return error;
}

static int add_whole(struct sizing *sizing, int fd, uint64_t size)
{
    const char *name = sizing->conversion.name;
    char start[SARMAG] = {0}, path[PATH_MAX];
    struct elf_file file;

    if (pread(fd, start, sizeof start, 0) < 0)
        return hpci_fail_errno("cannot read %s", name);
    if (memcmp(start, ARMAG, SARMAG) == 0)
        return add_archive(sizing, fd, size);
    if (!elf_file_open(&file, dup(fd)))
        return refuse_foreign(name, start, sizeof start);
    return add_file(sizing, &file, name, local_path_of(fd, path) ? path : name);
}

static void declare(struct sizing *sizing)
{
    struct conversion *conversion = &sizing->conversion;
    struct recording *recording = conversion->recording;
    const uint32_t name = catalog_add_text(conversion->catalog, hpci_base_name(conversion->name));

    conversion_fact(conversion, FACT_COMMAND, conversion->name);
    conversion_fact(conversion, FACT_EVENT, EVENT_SIZE);
    recording->default_weight = recording_add_weight(recording, WEIGHT_LOADED_BYTES, "bytes");
    recording_add_weight(recording, WEIGHT_FILE_BYTES, "bytes");
    recording_add_detail(recording, DETAIL_SECTION);
    recording_add_detail(recording, DETAIL_SIZE_KIND);
    recording_add_detail(recording, DETAIL_SOURCE_FILE);
    sizing->whole = sizing->member = add_library(sizing, conversion->name);
    sizing->thread =
        catalog_add_thread(conversion->catalog, &(struct thread){.process = name, .name = name});
}

static int read_open(struct recording *recording, int fd, uint64_t size, const char *path,
                     struct binaries *binaries)
{
    const struct input input = {.stored_size = size};
    struct sizing sizing = {.conversion = {.recording = recording,
                                           .catalog = &recording->catalog,
                                           .binaries = binaries,
                                           .name = path,
                                           .input = &input}};

    recording_init(recording);
    declare(&sizing);
    int error = add_whole(&sizing, fd, size);
    if (sizing.common_bytes)
        conversion_note(&sizing.conversion,
                        "Common variables of %s are in no section yet, and are not counted; build "
                        "with -fno-common.",
                        hpci_format_bytes((double)sizing.common_bytes).text);
    hpci_buffer_free(&sizing.text);
    progress_clear();
    if (error)
        recording_free(recording);
    return error;
}

int sizes_read(struct recording *recording, const char *path, struct binaries *binaries)
{
    struct stat status;
    int fd = open_in_root(ANY_ROOT, path, true);

    if (fd == -EINVAL || strcmp(path, "-") == 0) {
        hpci_close(&fd);
        return hpci_fail(EINVAL, "%s is not a regular file; give the path of a binary", path);
    }
    if (fd < 0)
        return hpci_fail(-fd, "cannot open %s: %s", path, strerror(-fd));
    int error = fstat(fd, &status) == 0
                    ? read_open(recording, fd, (uint64_t)status.st_size, path, binaries)
                    : hpci_fail_errno("cannot read %s", path);
    close(fd);
    return error;
}
