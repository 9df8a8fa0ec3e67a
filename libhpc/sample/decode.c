#include "sample/decode.h"

#include "base/data_source.h"
#include "kernel/perf_abi.h"

/* What PERF_SAMPLE_TID, _TIME and _CPU give: after a sample's address, or at any other's end. In a
 * sample, the data address comes between the time and the CPU. */
struct identity {
    int32_t pid, tid;
    uint64_t time;
    uint32_t cpu, reserved;
};

struct task_body {
    int32_t pid, parent_pid, tid, parent_tid;
};

struct name_body {
    int32_t pid, tid;
};

struct mapping_body {
    int32_t pid, tid;
    uint64_t start, length, offset;
    union {
        struct {
            uint32_t major, minor;
            uint64_t inode, generation;
        };
        struct {
            uint8_t build_id_size, reserved[3], build_id[20];
        };
    };
    uint32_t protection, flags;
};

/* Reading past the end gives NULL or 0, and is remembered. */
struct cursor {
    const uint8_t *at, *end;
    bool overrun;
};

static const void *take(struct cursor *cursor, uint64_t size)
{
    if (cursor->overrun || size > (uint64_t)(cursor->end - cursor->at) || size % 8 != 0) {
        cursor->overrun = true;
        return NULL;
    }
    cursor->at += size;
    return cursor->at - size;
}

static uint64_t take_word(struct cursor *cursor)
{
    const uint64_t *word = take(cursor, sizeof *word);

    return word ? *word : 0;
}

static const char *take_text(struct cursor *cursor)
{
    if (cursor->overrun || !memchr(cursor->at, '\0', (size_t)(cursor->end - cursor->at)))
        return NULL;
    return (const char *)cursor->at;
}

static const struct identity *identity_of(const struct perf_event_header *header)
{
    const uint8_t *bytes = (const uint8_t *)header;
    size_t before = sizeof *header + (header->type == PERF_RECORD_SAMPLE ? sizeof(uint64_t) : 0);

    if (header->size < before + sizeof(struct identity))
        return NULL;
    if (header->type == PERF_RECORD_SAMPLE)
        return (const void *)(bytes + before);
    return (const void *)(bytes + header->size - sizeof(struct identity));
}

uint64_t hpci_record_time(const struct perf_event_header *header)
{
    const struct identity *identity = identity_of(header);

    return identity ? identity->time : 0;
}

/* Each part of a chain follows a marker that says whose it is. */
static void take_chains(struct cursor *cursor, struct hpc_sample *sample)
{
    uint64_t count = take_word(cursor);
    const uint64_t *entries = take(cursor, count > UINT16_MAX ? UINT64_MAX : count * 8);
    size_t ignored = 0, *depth = &ignored;

    for (size_t i = 0; entries && i < count; i++) {
        if (entries[i] < (uint64_t)PERF_CONTEXT_MAX) {
            ++*depth;
        } else if (entries[i] == (uint64_t)PERF_CONTEXT_KERNEL && !sample->kernel_chain) {
            sample->kernel_chain = entries + i + 1;
            depth = &sample->kernel_depth;
        } else if (entries[i] == (uint64_t)PERF_CONTEXT_USER && !sample->user_chain) {
            sample->user_chain = entries + i + 1;
            depth = &sample->user_depth;
        } else {
            depth = &ignored;
        }
    }
}

/* Their 32-bit size comes first, and counts the padding that ends the two on a word. */
static void take_fields(struct cursor *cursor, struct hpc_sample *sample)
{
    const uint32_t *size = take(cursor, sizeof(uint64_t));

    if (!size || !take(cursor, (uint64_t)*size - sizeof *size))
        return;
    sample->fields = size + 1;
    sample->field_bytes = *size;
}

static void take_registers(struct cursor *cursor, struct hpci_decoded *out)
{
    uint64_t abi = take_word(cursor);

    if (abi == PERF_SAMPLE_REGS_ABI_NONE)
        return;
    const uint64_t *registers = take(cursor, sizeof out->registers);
    if (!registers)
        return;
    hpci_registers_to_dwarf(out->registers, registers);
    out->sample.registers = out->registers;
    out->sample.register_count = HPCI_REGISTER_COUNT;
    if (abi == PERF_SAMPLE_REGS_ABI_32)
        out->sample.flags |= HPC_SAMPLE_32_BIT;
}

/* The room reserved comes first and the part filled last; the latter is absent with no room. */
static void take_stack(struct cursor *cursor, struct hpc_sample *sample)
{
    uint64_t room = take_word(cursor);

    if (room == 0)
        return;
    sample->stack = take(cursor, room);
    uint64_t filled = take_word(cursor);
    sample->stack_bytes = filled < room ? filled : room;
}

/* The weight and the data source are asked for together. */
static void take_access(struct cursor *cursor, struct hpc_sample *sample)
{
    uint64_t weight = take_word(cursor), source = take_word(cursor);

    sample->access = hpci_data_source_access(source);
    sample->level = hpci_data_source_level(source);
    sample->latency = sample->access == HPC_ACCESS_LOAD ? weight : 0;
}

static uint32_t mode_flag(uint16_t misc)
{
    switch (misc & PERF_RECORD_MISC_CPUMODE_MASK) {
    case PERF_RECORD_MISC_KERNEL:
        return HPC_SAMPLE_KERNEL;
    case PERF_RECORD_MISC_GUEST_KERNEL:
    case PERF_RECORD_MISC_GUEST_USER:
    case PERF_RECORD_MISC_HYPERVISOR:
        return HPC_SAMPLE_GUEST;
    default:
        return 0;
    }
}

static bool decode_sample(const struct perf_event_header *header, uint64_t sample_type,
                          struct cursor *cursor, struct hpci_decoded *out)
{
    struct hpc_sample *sample = &out->sample;

    *sample = (struct hpc_sample){.address = take_word(cursor), .flags = mode_flag(header->misc)};
    take(cursor, offsetof(struct identity, cpu));
    if (sample_type & PERF_SAMPLE_ADDR)
        sample->data_address = take_word(cursor);
    const uint32_t *cpu = take(cursor, sizeof(uint64_t));
    out->record.cpu = cpu ? *cpu : 0;
    if (header->misc & PERF_RECORD_MISC_EXACT_IP)
        sample->flags |= HPC_SAMPLE_EXACT;
    if (sample_type & PERF_SAMPLE_PERIOD)
        sample->period = take_word(cursor);
    if (sample_type & PERF_SAMPLE_CALLCHAIN)
        take_chains(cursor, sample);
    if (sample_type & PERF_SAMPLE_RAW)
        take_fields(cursor, sample);
    if (sample_type & PERF_SAMPLE_REGS_USER)
        take_registers(cursor, out);
    if (sample_type & PERF_SAMPLE_STACK_USER)
        take_stack(cursor, sample);
    if (sample_type & PERF_SAMPLE_DATA_SRC)
        take_access(cursor, sample);
    out->record.kind = HPC_RECORD_SAMPLE;
    out->record.sample = sample;
    return !cursor->overrun;
}

static bool decode_mapping(uint16_t misc, struct cursor *cursor, struct hpci_decoded *out)
{
    const struct mapping_body *body = take(cursor, sizeof *body);
    const char *path = take_text(cursor);
    struct hpc_mapping *mapping = &out->mapping;

    if (!body || !path)
        return false;
    *mapping = (struct hpc_mapping){
        .start = body->start, .length = body->length, .offset = body->offset, .path = path};
    if (!(misc & HPCI_MISC_MMAP_BUILD_ID)) {
        mapping->device_major = body->major;
        mapping->device_minor = body->minor;
        mapping->inode = body->inode;
    } else if (body->build_id_size <= sizeof body->build_id) {
        mapping->build_id = body->build_id;
        mapping->build_id_bytes = body->build_id_size;
    }
    out->record.kind =
        misc & PERF_RECORD_MISC_MMAP_DATA ? HPC_RECORD_DATA_MAPPING : HPC_RECORD_MAPPING;
    out->record.mapping = mapping;
    return true;
}

/* One thread can name another, so the body's IDs count and not those of the identity. */
static bool decode_name(uint16_t misc, struct cursor *cursor, struct hpc_record *record)
{
    const struct name_body *body = take(cursor, sizeof *body);

    record->name = take_text(cursor);
    if (!body || !record->name)
        return false;
    record->kind = misc & PERF_RECORD_MISC_COMM_EXEC ? HPC_RECORD_EXEC : HPC_RECORD_NAME;
    record->pid = body->pid;
    record->tid = body->tid;
    return true;
}

static bool decode_task(uint32_t type, struct cursor *cursor, struct hpc_record *record)
{
    const struct task_body *body = take(cursor, sizeof *body);

    if (!body)
        return false;
    record->kind = type == PERF_RECORD_FORK ? HPC_RECORD_FORK : HPC_RECORD_EXIT;
    record->pid = body->pid;
    record->tid = body->tid;
    if (type == PERF_RECORD_FORK) {
        record->parent_pid = body->parent_pid;
        record->parent_tid = body->parent_tid;
    }
    return true;
}

static bool decode_lost(uint32_t type, struct cursor *cursor, struct hpc_record *record)
{
    if (type == PERF_RECORD_LOST)
        take_word(cursor); /* the event's ID */
    record->kind = HPC_RECORD_LOST;
    record->lost = take_word(cursor);
    return !cursor->overrun;
}

static uint32_t switch_type(uint16_t misc)
{
    if (!(misc & PERF_RECORD_MISC_SWITCH_OUT))
        return HPC_RECORD_RESUMED;
    return misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT ? HPC_RECORD_PREEMPTED : HPC_RECORD_BLOCKED;
}

bool hpci_decode(const struct perf_event_header *header, uint64_t sample_type,
                 struct hpci_decoded *out)
{
    const struct identity *identity = identity_of(header);
    struct cursor cursor = {.at = (const uint8_t *)(header + 1), .end = (const void *)identity};

    if (!identity)
        return false;
    out->record = (struct hpc_record){
        .pid = identity->pid, .tid = identity->tid, .time = identity->time, .cpu = identity->cpu};
    switch (header->type) {
    case PERF_RECORD_SAMPLE:
        cursor.end = (const uint8_t *)header + header->size;
        return decode_sample(header, sample_type, &cursor, out);
    case PERF_RECORD_MMAP2:
        return decode_mapping(header->misc, &cursor, out);
    case PERF_RECORD_COMM:
        return decode_name(header->misc, &cursor, &out->record);
    case PERF_RECORD_FORK:
    case PERF_RECORD_EXIT:
        return decode_task(header->type, &cursor, &out->record);
    case PERF_RECORD_LOST:
    case PERF_RECORD_LOST_SAMPLES:
        return decode_lost(header->type, &cursor, &out->record);
    case PERF_RECORD_SWITCH:
    case PERF_RECORD_SWITCH_CPU_WIDE:
        out->record.kind = switch_type(header->misc);
        return true;
    default:
        return false;
    }
}
