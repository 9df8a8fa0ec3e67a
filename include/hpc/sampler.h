/* Sampling: where a program is each time that an event has occurred so many times.
 *
 * A sampler yields one stream of records, merged from all CPUs in the order of their times, so a
 * mapping always precedes the samples that fall in it. Two records that were made at the same
 * moment on different CPUs may be a few microseconds out of order. All times are CLOCK_MONOTONIC
 * nanoseconds.
 *
 *     hpc_sampler *sampler = hpc_sampler_open(NULL, NULL);
 *     hpc_sampler_start(sampler);
 *     hot_function();
 *     hpc_sampler_stop(sampler);
 *     const struct hpc_record *record;
 *     while (hpc_sampler_next(sampler, &record, 0) > 0)
 *         if (record->kind == HPC_RECORD_SAMPLE)
 *             printf("%" PRIx64 "\n", record->sample->address);
 *     hpc_sampler_close(sampler);
 *
 * The thread that uses a sampler need not be the one that opened it. A call that is not for a
 * forked child fails there with EPERM, and leaves the parent's sampler untouched. */
#ifndef HPC_SAMPLER_H
#define HPC_SAMPLER_H

#include <hpc/common.h>
#include <hpc/target.h>

/* A source of records. */
typedef struct hpc_sampler hpc_sampler;

/* What a sampler collects beyond the sampled address. */
enum hpc_sampler_flag {
    HPC_SAMPLER_CALLERS = 1 << 0,   /* the kernel's stack, and the user's by frame pointers */
    HPC_SAMPLER_STACK = 1 << 1,     /* user registers and a copy of the stack, for an unwinder */
    HPC_SAMPLER_MAPPINGS = 1 << 2,  /* code mappings, names, forks and exits, also while stopped */
    HPC_SAMPLER_SWITCHES = 1 << 3,  /* each time that a thread leaves or gets a CPU */
    HPC_SAMPLER_PAUSED = 1 << 4,    /* do not start by itself when a launched command execs */
    HPC_SAMPLER_ADDRESSES = 1 << 5, /* data addresses; with MAPPINGS, data mappings too */
    HPC_SAMPLER_NO_SWITCH_STACKS = 1 << 6, /* with SWITCHES, no costly SWITCH_STACK */
    HPC_SAMPLER_NO_KERNEL_CHAIN = 1 << 7,  /* in samples, or with SWITCHES in SWITCH_STACK alone */
    HPC_SAMPLER_FIELDS = 1 << 8,           /* the fields of a tracepoint */
};

/* How to sample. Give a period or a frequency; with neither, 1,000 samples a second. */
struct hpc_sampler_opts {
    size_t size;
    const hpc_target *target; /* NULL: the calling thread. It must outlive the sampler */
    uint64_t period;          /* events between samples; nanoseconds for a clock */
    uint32_t frequency;       /* samples a second of a thread's running time */
    uint32_t flags;           /* enum hpc_sampler_flag */
    size_t stack_bytes;       /* of each stack copy, up to 65,528; 0: as many as fit */
    size_t buffer_bytes;      /* of each CPU's buffer; 0: chosen from the rate */
    const char *filter; /* for a tracepoint, in the kernel's language: "prio < 100"; or NULL */
};

/* The kinds of record: skip those that you do not know. */
enum hpc_record_kind {
    HPC_RECORD_SAMPLE = 1,   /* `sample` is set */
    HPC_RECORD_MAPPING,      /* executable memory; `mapping` is set */
    HPC_RECORD_NAME,         /* the thread is now called `name` */
    HPC_RECORD_EXEC,         /* the process runs a new program, `name`; its mappings are gone */
    HPC_RECORD_FORK,         /* a new process, or a new thread if pid equals parent_pid */
    HPC_RECORD_EXIT,         /* the thread has ended */
    HPC_RECORD_LOST,         /* `lost` records did not fit in a buffer */
    HPC_RECORD_SWITCH_STACK, /* the thread is about to leave its CPU; `sample` says where */
    HPC_RECORD_BLOCKED,      /* the thread left its CPU to wait for something */
    HPC_RECORD_PREEMPTED,    /* the thread left its CPU though it could have run on */
    HPC_RECORD_RESUMED,      /* the thread got a CPU */
    HPC_RECORD_HIDDEN,       /* the process runs on unseen, in the program `name` */
    HPC_RECORD_DATA_MAPPING, /* memory that is not executable; `mapping` is set */
};

/* What qualifies a sample. */
enum hpc_sample_flag {
    HPC_SAMPLE_KERNEL = 1 << 0, /* `address` is in the kernel */
    HPC_SAMPLE_EXACT = 1 << 1,  /* `address` is the very instruction that caused the event */
    HPC_SAMPLE_32_BIT = 1 << 2, /* the thread runs 32-bit code */
    HPC_SAMPLE_GUEST = 1 << 3,  /* `address` is in a virtual machine or a hypervisor */
};

/* What a sampled instruction did to memory. One that both reads and writes counts as a store. */
enum hpc_access {
    HPC_ACCESS_UNKNOWN, /* the event does not say */
    HPC_ACCESS_LOAD,    /* it read */
    HPC_ACCESS_STORE,   /* it wrote */
};

/* Where an access found its data. */
enum hpc_memory_level {
    HPC_MEMORY_UNKNOWN,      /* the event does not say */
    HPC_MEMORY_L1,           /* the first-level data cache */
    HPC_MEMORY_FILL_BUFFER,  /* a line that an earlier miss was already fetching */
    HPC_MEMORY_L2,           /* the second-level cache */
    HPC_MEMORY_L3,           /* the third-level cache, or a fourth */
    HPC_MEMORY_OTHER_CORE,   /* the cache of another core of this node */
    HPC_MEMORY_RAM,          /* this node's memory */
    HPC_MEMORY_REMOTE_CACHE, /* a cache of another node */
    HPC_MEMORY_REMOTE_RAM,   /* another node's memory */
    HPC_MEMORY_OTHER,        /* such as a device, or uncached or persistent memory */
};

/* Where a thread was. Call chains begin with the innermost frame, whose entry is the address of an
 * instruction; the rest are return addresses. `registers` are the user-mode ones, indexed by their
 * DWARF numbers: on x86-64 the stack pointer is 7 and the program counter 16, on arm64 31 and 32.
 * A kernel thread has neither registers nor a user chain. A guest's address is in none of the
 * mappings; the rest of its sample is of the host's thread that runs the guest. */
struct hpc_sample {
    uint64_t address;
    uint64_t period; /* the events that this sample stands for */
    uint32_t flags;  /* enum hpc_sample_flag */
    const uint64_t *kernel_chain;
    size_t kernel_depth;
    const uint64_t *user_chain;
    size_t user_depth;
    const uint64_t *registers;
    size_t register_count;
    const void *stack; /* the memory from the stack pointer upwards */
    size_t stack_bytes;
    uint64_t data_address; /* under HPC_SAMPLER_ADDRESSES, what was accessed; 0 if not known */
    uint64_t latency;      /* cycles that the load took; 0 if not known */
    uint32_t access;       /* enum hpc_access */
    uint32_t level;        /* enum hpc_memory_level */
    const void *fields; /* under HPC_SAMPLER_FIELDS, as `format` lays them out; may be unaligned */
    size_t field_bytes;
};

/* A range of memory. The kernel gives a build ID or a device and inode, never both. */
struct hpc_mapping {
    uint64_t start, length;
    uint64_t offset;  /* of `start` in the file */
    const char *path; /* as the process sees it; "[vdso]", or "//anon" where there is no file */
    const uint8_t *build_id;
    size_t build_id_bytes;
    uint32_t device_major, device_minor;
    uint64_t inode;
};

/* One thing that happened. Fields that its kind does not use are zero. Processes that were running
 * before the sampler opened come first, as NAME and MAPPING records with the time of the open.
 *
 * The kernel stops sampling a process that gains privilege by an exec, as of a set-uid program,
 * unless the target is CPUs or a cgroup. Such a process gives HIDDEN, and at once EXIT. */
struct hpc_record {
    uint32_t kind; /* enum hpc_record_kind */
    uint32_t cpu;
    uint64_t time;
    int pid, tid;
    int parent_pid, parent_tid;
    uint64_t lost;
    const char *name;
    const struct hpc_sample *sample;
    const struct hpc_mapping *mapping;
};

/* What the kernel granted. */
enum hpc_sampler_trait {
    HPC_SAMPLER_IS_USER_ONLY = 1 << 0,      /* kernel mode was not permitted and is left out */
    HPC_SAMPLER_IS_CLOCK = 1 << 1,          /* periods are nanoseconds */
    HPC_SAMPLER_IS_CRAMPED = 1 << 2,        /* the locked-memory limit made the buffers smaller */
    HPC_SAMPLER_HAS_SWITCH_STACKS = 1 << 3, /* SWITCH_STACK records come, given privilege */
    HPC_SAMPLER_HAS_ADDRESSES = 1 << 4, /* data addresses were asked for, and the event has them */
    HPC_SAMPLER_HAS_LATENCY = 1 << 5,   /* and so it has for the latencies of loads */
    HPC_SAMPLER_HAS_FIELDS = 1 << 6,    /* a tracepoint's fields come, given privilege */
};

/* How a sampler works, and its account so far. */
struct hpc_sampler_info {
    const char *event;     /* what is sampled, such as "cycles" */
    const char *method;    /* "timer", "software", "interrupt", "PEBS" or "IBS" */
    uint32_t precision;    /* from 0, where the address may skid, to 3, where it does not */
    uint32_t traits;       /* enum hpc_sampler_trait */
    uint64_t period;       /* 0 if the kernel adjusts it to keep the frequency */
    uint32_t frequency;    /* 0 if a period was asked for; the kernel's limit may lower it */
    size_t stack_bytes;    /* of each stack copy */
    size_t buffer_bytes;   /* of each CPU's buffer */
    uint64_t samples;      /* handed out so far */
    uint64_t lost_samples; /* for want of room in a buffer */
    uint64_t lost_others;  /* records other than samples, likewise */
    uint64_t skipped;      /* samples that the kernel or the CPU dropped though there was room */
    uint64_t throttles;    /* times that the kernel held sampling back as too fast */
    uint64_t events;       /* counted while started, sampled or not */
    uint64_t running_ns;   /* for which the event was counting, over all threads or CPUs */
    const char *format; /* under HPC_SAMPLER_FIELDS, the tracepoint's file of that name; or NULL */
};

/* Opens a sampler on one event, spelt as for hpc_counters_open(). NULL means time: cycles, or
 * cpu-clock where there is no PMU. For cycles, an event whose definition has `precision=`, or `:P`,
 * it asks for the most precise sampling that the CPU offers and falls back; `:p` fixes the level.
 * With HPC_SAMPLER_STACK, cycles are precise only given a modifier, since precise registers do not
 * match the stack copy. The sampler opens stopped; on a launched command it starts at the exec. A
 * clock does not sample idle CPUs.
 *
 * Data addresses come from faults, which are then all sampled unless a rate is given, from data
 * breakpoints, which give the address that they watch, from Intel's precise loads and stores, such
 * as mem-loads, and from AMD's IBS. Where mem-loads needs mem-loads-aux, that is opened too. Any
 * other event opens, but without HPC_SAMPLER_HAS_ADDRESSES.
 *
 * Any thread or forked child may call it. */
HPC_API hpc_sampler *hpc_sampler_open(const char *event, const struct hpc_sampler_opts *opts);

/* Starts or resumes sampling, and does nothing if it has started. One thread at a time may call it,
 * and no forked child. */
HPC_API int hpc_sampler_start(hpc_sampler *sampler);

/* Stops sampling, and does nothing if it has stopped. The records made so far stay to be read. One
 * thread at a time may call it, and no forked child. */
HPC_API int hpc_sampler_stop(hpc_sampler *sampler);

/* Points `record` at the next record, which stays valid until the next call of this function.
 * Returns 1, or 0 if none came within `timeout_ms` (negative: without limit) or a signal came
 * first. It also returns 0 once each time that it has caught up with the clock, even if more has
 * come since, when `timeout_ms` is 0: a loop that drains a busy sampler therefore ends. One thread
 * at a time may call it, and no forked child. */
HPC_API int hpc_sampler_next(hpc_sampler *sampler, const struct hpc_record **record,
                             int timeout_ms);

/* A descriptor that polls readable when a buffer needs draining. Fewer records may wait without it,
 * so poll with a timeout. The sampler owns it. Any thread may call it, but not a forked child. */
HPC_API int hpc_sampler_fd(const hpc_sampler *sampler);

/* The status as of now, valid until the next call of this function. It makes a system call for each
 * CPU and thread, so do not call it for each record. One thread at a time may call it, and no
 * forked child. */
HPC_API const struct hpc_sampler_info *hpc_sampler_status(hpc_sampler *sampler);

/* Frees the sampler and its unread records. NULL is ignored. No other thread may still be using it;
 * a forked child frees only its own copy. */
HPC_API void hpc_sampler_close(hpc_sampler *sampler);

#endif
