#include "tests/bench/unwind_oracle.h"

#include "base/array.h"
#include "base/file.h"
#include "cli/exit.h"

#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

struct process {
    HPCI_ARRAY(struct map_event) mappings;
    size_t reported;
    Dwfl *dwfl;
    bool is_attached;
    const struct unwind_input *input;
    uint64_t *addresses;
    size_t count, capacity;
};

static struct process *process_of(struct oracle *oracle, uint32_t pid)
{
    uint64_t *slot = must(hpci_map_slot(&oracle->processes, pid));
    if (!*slot)
        *slot = (uintptr_t)must(calloc(1, sizeof(struct process)));
    return (struct process *)(uintptr_t)*slot;
}

static void clear(struct process *process)
{
    HPCI_EACH(mapping, &process->mappings)
        free((char *)mapping->path);
    HPCI_ARRAY_FREE(&process->mappings);
    dwfl_end(process->dwfl);
    *process = (struct process){0};
}

static void add_mapping(struct process *process, struct map_event event)
{
    or_die(HPCI_PUSH(&process->mappings, event));
    process->mappings.items[process->mappings.count - 1].path = must(strdup(event.path));
}

void oracle_map(struct oracle *oracle, const struct map_event *event)
{
    add_mapping(process_of(oracle, event->pid), *event);
}

void oracle_fork(struct oracle *oracle, uint32_t parent_pid, uint32_t child_pid)
{
    if (parent_pid == child_pid)
        return;
    struct process *child = process_of(oracle, child_pid);
    struct process *parent = process_of(oracle, parent_pid);
    clear(child);
    HPCI_EACH(mapping, &parent->mappings)
        add_mapping(child, *mapping);
}

void oracle_exec(struct oracle *oracle, uint32_t pid)
{
    clear(process_of(oracle, pid));
}

void oracle_free(struct oracle *oracle)
{
    size_t cursor = 0;
    for (struct hpci_map_entry *entry; (entry = hpci_map_next(&oracle->processes, &cursor));) {
        clear((struct process *)(uintptr_t)entry->value);
        free((void *)(uintptr_t)entry->value);
    }
    hpci_map_free(&oracle->processes);
}

static int open_mapping(const struct map_event *mapping)
{
    if (strcmp(mapping->path, "[vdso]") != 0)
        return open(mapping->path, O_RDONLY);
    int fd = memfd_create("vdso", 0);
    or_die(hpci_write_all(fd, "vdso", (const void *)getauxval(AT_SYSINFO_EHDR), mapping->length));
    return fd;
}

static void report(Dwfl *dwfl, const struct map_event *mapping)
{
    int fd = open_mapping(mapping);
    Elf *elf = fd >= 0 ? elf_begin(fd, ELF_C_READ, NULL) : NULL;
    GElf_Phdr segment;
    for (int i = 0; fd >= 0 && gelf_getphdr(elf, i, &segment); i++) {
        uint64_t bias = mapping->start - mapping->offset - (segment.p_vaddr - segment.p_offset);
        if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X) &&
            dwfl_report_elf(dwfl, mapping->path, mapping->path, fd, bias, true))
            fd = -1;
    }
    elf_end(elf);
    hpci_close(&fd);
}

static pid_t next_thread(Dwfl *dwfl, void *context, void **thread)
{
    (void)dwfl;
    pid_t tid = *thread ? 0 : 1;
    *thread = context;
    return tid;
}

static bool read_memory(Dwfl *dwfl, Dwarf_Addr address, Dwarf_Word *word, void *context)
{
    (void)dwfl;
    const struct unwind_input *input = ((struct process *)context)->input;
    uint64_t offset = address - input->registers[UNWIND_SP];
    if (offset >= input->stack_size || offset + sizeof *word > input->stack_size)
        return false;
    memcpy(word, (const char *)input->stack + offset, sizeof *word);
    return true;
}

static bool set_registers(Dwfl_Thread *thread, void *context)
{
    const uint64_t *registers = ((struct process *)context)->input->registers;
    dwfl_thread_state_register_pc(thread, registers[UNWIND_PC]);
    return dwfl_thread_state_registers(thread, 0, UNWIND_PC, registers);
}

static int take_frame(Dwfl_Frame *frame, void *context)
{
    struct process *process = context;
    Dwarf_Addr pc;
    bool is_activation;
    if (process->count == process->capacity || !dwfl_frame_pc(frame, &pc, &is_activation))
        return DWARF_CB_ABORT;
    process->addresses[process->count++] = pc - !is_activation;
    return DWARF_CB_OK;
}

/* libdw drops a file that is reported twice, as one with two code segments would be. */
static bool is_repeat(const struct process *process, size_t index)
{
    for (size_t i = 0; i < index; i++)
        if (strcmp(process->mappings.items[i].path, process->mappings.items[index].path) == 0)
            return true;
    return false;
}

static void bring_up_to_date(struct process *process)
{
    static const Dwfl_Callbacks files = {.find_debuginfo = dwfl_build_id_find_debuginfo};
    static const Dwfl_Thread_Callbacks threads = {.next_thread = next_thread,
                                                  .memory_read = read_memory,
                                                  .set_initial_registers = set_registers};
    if (!process->dwfl)
        process->dwfl = must(dwfl_begin(&files));
    if (process->reported == process->mappings.count)
        return;
    dwfl_report_begin_add(process->dwfl);
    for (; process->reported < process->mappings.count; process->reported++)
        if (!is_repeat(process, process->reported))
            report(process->dwfl, &process->mappings.items[process->reported]);
    dwfl_report_end(process->dwfl, NULL, NULL);
    if (!process->is_attached)
        process->is_attached = dwfl_attach_state(process->dwfl, NULL, 1, &threads, process);
}

size_t oracle_unwind(struct oracle *oracle, const struct unwind_input *input, uint64_t *addresses,
                     size_t capacity)
{
    struct process *process = process_of(oracle, input->pid);
    bring_up_to_date(process);
    process->input = input;
    process->addresses = addresses;
    process->capacity = capacity;
    process->count = 0;
    dwfl_getthread_frames(process->dwfl, 1, take_frame, process);
    /* A leaf that it could not find is not agreement. */
    if (!process->count)
        addresses[process->count++] = 0;
    return process->count;
}
