#include "shikari/symbols/contents.h"

#include "base/file.h"
#include "base/text.h"
#include "cli/exit.h"
#include "shikari/symbols/elf_symbols.h"
#include "shikari/symbols/generated.h"
#include "shikari/symbols/kallsyms.h"
#include "shikari/symbols/line_index.h"
#include "shikari/symbols/perf_map.h"
#include "shikari/symbols/plt.h"
#include "shikari/symbols/search.h"
#include "shikari/symbols/unpack.h"

#include <elfutils/libdwelf.h>
#include <hpc/common.h>
#include <string.h>
#include <sys/stat.h>

bool binary_read(const struct binary *binary, uint64_t address, void *bytes, size_t size)
{
    for (uint32_t i = 0; i < binary->segments.count; i++) {
        const struct segment *segment = &binary->segments.items[i];
        uint64_t skipped = address - segment->address;
        if (skipped < segment->size && size <= segment->size - skipped)
            return elf_file_read(&binary->file, segment->offset + skipped, bytes, size);
    }
    return false;
}

uint64_t binary_entry(const struct binary *binary)
{
    return binary->file.entry;
}

static bool has_debug_info(const struct elf_file *file)
{
    return elf_file_has_dwarf(file, "info");
}

/* libdw looks for split debug files beside a file on disk, and knows no folder for a copy in
 * memory. A binary that has such files has a table of addresses for them. */
static struct elf_file *own_debug_file(struct binary *binary)
{
    struct names *names = &binary->names;
    if (!names->has_debug_file && binary->file.image && elf_file_has_dwarf(&binary->file, "addr"))
        search_binary(binary, &names->debug_file);
    names->has_debug_file = true;
    return has_debug_info(&names->debug_file) ? &names->debug_file : &binary->file;
}

/* The binary itself, if it was never stripped. The result may be closed. */
static struct elf_file *debug_file(struct binary *binary, bool may_fetch)
{
    struct names *names = &binary->names;
    if (has_debug_info(&binary->file))
        return own_debug_file(binary);
    if (!names->has_debug_file) {
        search_debug_file(binary, may_fetch, &names->debug_file);
        names->has_debug_file = may_fetch || names->debug_file.elf;
    }
    return &names->debug_file;
}

/* libdw's own handler would exit with 1. Its type needs the attribute, not _Noreturn. */
__attribute__((noreturn)) static void run_out_of_memory(void)
{
    die_out_of_memory();
}

static Dwarf *begin_dwarf(struct binary *binary, struct elf_file *file)
{
    const char *packed = unpack_dwarf(file);
    if (packed) {
        binary_complain(binary,
                        "%s has no source lines, because its section %s is damaged, or compressed "
                        "with neither zlib nor zstd; link it again",
                        binary->identity.path, packed);
        return NULL;
    }
    Dwarf *dwarf = dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
    if (dwarf)
        dwarf_new_oom_handler(dwarf, run_out_of_memory);
    else if (has_debug_info(file))
        binary_complain(
            binary, "%s has no source lines, because libdw cannot read its debug information: %s",
            binary->identity.path, dwarf_errmsg(-1));
    return dwarf;
}

/* GNU's link, which libdw knows under several section names, or that of DWARF 5. */
static ssize_t shared_link(const struct elf_file *file, Dwarf *dwarf, const char **path,
                           const void **id)
{
    ssize_t size = dwelf_dwarf_gnu_debugaltlink(dwarf, path, id);
    return size ? size : elf_file_supplement(file, false, path, id);
}

static bool links_onward(const struct names *names)
{
    const char *path;
    const void *id;
    return shared_link(&names->shared_file, names->shared_dwarf, &path, &id) != 0;
}

/* Left alone, libdw would open whatever path the file names, even a FIFO. */
static bool attach_shared_dwarf(struct binary *binary, const struct elf_file *file)
{
    struct names *names = &binary->names;
    const char *path;
    const void *id;
    ssize_t size = shared_link(file, names->dwarf, &path, &id);
    if (size == 0)
        return true;
    if (size > 0 && search_shared_file(binary, path, id, (size_t)size, &names->shared_file))
        names->shared_dwarf = begin_dwarf(binary, &names->shared_file);
    if (!names->shared_dwarf || links_onward(names)) {
        binary_complain(binary,
                        "%s has no source lines, because the file that its debug information "
                        "shares (%s) is missing; give its directory with --debug-dir",
                        binary->identity.path, size > 0 ? path : "unnamed");
        return false;
    }
    dwarf_setalt(names->dwarf, names->shared_dwarf);
    return true;
}

static Dwarf *open_dwarf(struct binary *binary, struct elf_file *file)
{
    struct names *names = &binary->names;
    if (!names->has_dwarf && file->elf) {
        names->has_dwarf = true;
        names->dwarf = begin_dwarf(binary, file);
    }
    return names->dwarf;
}

static Dwarf_CFI *debug_frame(struct binary *binary)
{
    if (binary->has_debug_frame)
        return binary->debug_frame;
    binary->has_debug_frame = true;
    struct elf_file *file = debug_file(binary, false);
    if (!file->elf)
        file = &binary->file;
    /* Opening DWARF unpacks all of it, so look before. */
    if (elf_file_has_dwarf(file, "frame"))
        binary->debug_frame = dwarf_getcfi(open_dwarf(binary, file));
    return binary->debug_frame;
}

bool binary_eh_entry(struct binary *binary, uint64_t address, struct eh_entry *entry)
{
    if (!binary->has_eh_table)
        eh_table_open(&binary->file, &binary->eh_table);
    binary->has_eh_table = true;
    return eh_table_find(&binary->eh_table, address, entry);
}

Dwarf_Frame *binary_frame(struct binary *binary, uint64_t address)
{
    if (!binary->has_eh_frame && binary->file.elf) {
        binary->has_eh_frame = true;
        binary->eh_frame = dwarf_getcfi_elf(binary->file.elf);
    }
    Dwarf_Frame *frame;
    if (dwarf_cfi_addrframe(binary->eh_frame, address, &frame) == 0 ||
        dwarf_cfi_addrframe(debug_frame(binary), address, &frame) == 0)
        return frame;
    return NULL;
}

bool binary_has_frames(const struct binary *binary)
{
    return binary->eh_frame;
}

struct go_table *binary_go_table(struct binary *binary)
{
    if (!binary->knows_language)
        binary->go = go_table_open(&binary->file);
    binary->knows_language = true;
    return binary->go;
}

bool binary_is_stub(struct binary *binary, uint64_t address)
{
    if (!binary->has_plt_bounds)
        plt_read_bounds(&binary->file, &binary->plt_bounds);
    binary->has_plt_bounds = true;
    return symbol_table_find(&binary->plt_bounds, address);
}

static void read_kernel_symbols(struct binary *binary)
{
    if (!identity_is_this_boot(&binary->identity)) {
        binary_complain(binary, "kernel functions have no names, because the recording is from "
                                "another boot or machine; let the recorder finish next time");
        return;
    }
    if (!binary->names.symbols.text)
        kallsyms_read(&binary->names.symbols);
    if (!binary->names.symbols.symbols.count)
        binary_complain(binary, "kernel functions have no names, because /proc/kallsyms hides "
                                "their addresses; run as root, with kernel.kptr_restrict below 2");
}

static void read_jit_symbols(struct binary *binary)
{
    const struct binary_identity *identity = &binary->identity;
    bool is_given;
    int fd = search_perf_map(binary, &is_given);
    if (fd == -ENOENT ? generated_has_dump(binary) : !generated_owns_map(binary)) {
        hpci_close(&fd);
        return;
    }
    if (fd == -ENOENT) {
        binary_complain(binary, "JIT-compiled code has no names, because its process wrote no "
                                "/tmp/perf-PID.map; record Java, Node and Python with --jit");
        return;
    }
    struct stat status;
    int error;
    if (fd < 0 || fstat(fd, &status) != 0)
        error = hpci_fail(EINVAL, "it is not a regular file that this user can read");
    else if (is_given)
        error = perf_map_read(fd, status.st_uid, 0, &binary->names.symbols);
    else
        error = perf_map_read(fd, identity->uid, identity->mtime_ns, &binary->names.symbols);
    if (error)
        binary_complain(binary, "/tmp/perf-%u.map was not read: %s; remove it and record again",
                        identity->pid, hpc_last_error());
    hpci_close(&fd);
}

/* Nearly every file of a distribution links to a debug file that is not installed, which is no
 * news. */
static bool is_from_distribution(const char *path)
{
    return (hpci_starts_with(path, "/usr/") && !hpci_starts_with(path, "/usr/local/")) ||
           hpci_starts_with(path, "/lib") || hpci_starts_with(path, "/bin/") ||
           hpci_starts_with(path, "/sbin/");
}

static void explain_missing_debug_file(struct binary *binary)
{
    const char *path = binary->identity.path;
    GElf_Word checksum;
    const char *link =
        binary->file.elf ? dwelf_elf_gnu_debuglink(binary->file.elf, &checksum) : NULL;
    if (!binary->file.elf)
        binary_complain(binary,
                        "%s has no names, because it is gone, unreadable or no longer the file "
                        "that ran; give the directory of a copy with --debug-dir, or --sysroot",
                        path);
    else if (binary->file.is_partial)
        binary_complain(binary,
                        "%s has no source lines and only its exported names, because its file was "
                        "gone; give the directory of a copy with --debug-dir",
                        path);
    else if (link && !is_from_distribution(path))
        binary_complain(binary,
                        "%s has no source lines, because its debug file %s is missing or from "
                        "another build; give the directory of the right one with --debug-dir",
                        path, link);
    else if (!binary->names.embedded.elf && elf_file_section(&binary->file, ".gnu_debugdata", NULL))
        binary_complain(binary,
                        "%s has no names for its local functions, because its .gnu_debugdata "
                        "could not be unpacked; that takes a shikari built with liblzma",
                        path);
}

static void read_file_symbols(struct binary *binary)
{
    struct names *names = &binary->names;
    struct elf_file *debug = debug_file(binary, true);
    elf_symbols_read(&binary->file, &names->symbols);
    if (!has_debug_info(&binary->file))
        elf_symbols_read(debug, &names->symbols);
    if (!debug->elf && elf_symbols_open_embedded(&binary->file, &names->embedded))
        elf_symbols_read(&names->embedded, &names->symbols);
    if (!debug->elf && !elf_file_section(&binary->file, ".symtab", NULL) && binary_go_table(binary))
        go_table_read(binary->go, &names->symbols);
    eh_frame_read_bounds(&binary->file, &names->bounds);
    elf_symbols_finish(&names->symbols, &names->bounds);
    if (!debug->elf)
        explain_missing_debug_file(binary);
}

const struct symbol_table *binary_symbols(struct binary *binary)
{
    if (!binary->names.has_symbols) {
        binary->names.has_symbols = true;
        if (binary->identity.kind == BINARY_KERNEL)
            read_kernel_symbols(binary);
        else if (binary->identity.kind == BINARY_JIT)
            read_jit_symbols(binary);
        else if (binary->identity.kind != BINARY_UNKNOWN)
            read_file_symbols(binary);
    }
    return &binary->names.symbols;
}

const struct symbol_table *binary_variables(struct binary *binary)
{
    struct names *names = &binary->names;
    if (!names->has_variables) {
        names->has_variables = true;
        elf_symbols_read_variables(&binary->file, &names->variables);
        if (!has_debug_info(&binary->file))
            elf_symbols_read_variables(debug_file(binary, true), &names->variables);
        symbol_table_sort(&names->variables);
    }
    return &names->variables;
}

const struct symbol_table *binary_bounds(struct binary *binary)
{
    binary_symbols(binary);
    return &binary->names.bounds;
}

const struct symbol_table *binary_stubs(struct binary *binary)
{
    struct names *names = &binary->names;
    if (!names->has_stubs) {
        names->has_stubs = true;
        plt_read_slots(&binary->file, binary_symbols(binary), &names->slots);
        plt_read_stubs(&binary->file, &names->slots, &names->bounds, &names->stubs);
    }
    return &names->stubs;
}

const struct symbol_table *binary_slots(struct binary *binary)
{
    binary_stubs(binary);
    return &binary->names.slots;
}

struct line_index *binary_lines(struct binary *binary)
{
    struct names *names = &binary->names;
    enum binary_kind kind = binary->identity.kind;
    if (names->has_lines || kind == BINARY_KERNEL || kind == BINARY_JIT || kind == BINARY_UNKNOWN)
        return names->lines;
    names->has_lines = true;
    struct elf_file *file = debug_file(binary, true);
    if (has_debug_info(file) && open_dwarf(binary, file) && attach_shared_dwarf(binary, file))
        names->lines = line_index_new(binary, file, names->dwarf);
    return names->lines;
}

void binary_forget_names(struct binary *binary)
{
    struct names *names = &binary->names;
    /* The unwinder's rules may point into the DWARF. */
    if (binary->debug_frame)
        return;
    symbol_table_free(&names->symbols);
    symbol_table_free(&names->variables);
    symbol_table_free(&names->bounds);
    symbol_table_free(&names->slots);
    symbol_table_free(&names->stubs);
    line_index_free(names->lines);
    dwarf_end(names->dwarf);
    dwarf_end(names->shared_dwarf);
    elf_file_close(&names->debug_file);
    elf_file_close(&names->shared_file);
    elf_file_close(&names->embedded);
    *names = (struct names){0};
}

void binary_forget_all(struct binary *binary)
{
    binary->debug_frame = NULL;
    binary_forget_names(binary);
    dwarf_cfi_end(binary->eh_frame);
    binary->eh_frame = NULL;
    eh_table_free(&binary->eh_table);
    symbol_table_free(&binary->plt_bounds);
    free(binary->go);
    binary->go = NULL;
    elf_file_close(&binary->file);
    elf_file_close(&binary->overwritten);
}
