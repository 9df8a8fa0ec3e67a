#include "simulate/launch.h"

#include "base/clock.h"
#include "base/text.h"
#include "simulate/module_path.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/shm.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    LONGEST_AUDIT_PATH = 254, /* the loader silently skips a longer one */
    ID_AND_PID_DIGITS = 20,
};

/* The loader has chosen glibc's string routines and their thresholds, by the real processor, before
 * the simulator starts. Before glibc 2.33 the features' names end in _Usable. */
static const char baseline_tunables[] =
    "glibc.cpu.hwcaps=-AVX512F,-AVX512CD,-AVX512BW,-AVX512DQ,-AVX512VL,-AVX512F_Usable,"
    "-AVX512DQ_Usable,-FMA4,-FMA4_Usable,-RTM,-ERMS,-FSRM,-Prefer_ERMS,-Prefer_FSRM,"
    "-Prefer_No_VZEROUPPER,-Avoid_Short_Distance_REP_MOVSB,-Slow_BSF,-Slow_SSE4_2,"
    "AVX_Fast_Unaligned_Load,Fast_Unaligned_Load,Fast_Unaligned_Copy"
    ":glibc.cpu.x86_data_cache_size=0x8000:glibc.cpu.x86_shared_cache_size=0x800000"
    ":glibc.cpu.x86_non_temporal_threshold=0x600000";

/* An audit library starts before the program's libraries are loaded, so more is counted. But before
 * glibc 2.35 it sends every call through a PLT to the loader. */
static bool may_audit(const char *module)
{
    char version[64] = "";

    confstr(_CS_GNU_LIBC_VERSION, version, sizeof version);
    return strverscmp(version, "glibc 2.35") >= 0 && strlen(module) <= LONGEST_AUDIT_PATH;
}

/* It is removed at once, and so lasts only while some process has it attached. */
static int share_memory(struct hpci_launch *launch)
{
    launch->segment = shmget(IPC_PRIVATE, sizeof *launch->memory, 0600 | SHM_NORESERVE);
    void *const memory = launch->segment < 0 ? (void *)-1 : shmat(launch->segment, NULL, 0);
    const int cause = errno;

    if (launch->segment >= 0)
        shmctl(launch->segment, IPC_RMID, NULL);
    if (memory == (void *)-1)
        return hpci_fail(cause,
                         "the simulator cannot get %zu MiB of System V shared memory: %s; check "
                         "`ipcs -lm` and `ulimit -v`",
                         sizeof *launch->memory >> 20, strerror(cause));
    launch->memory = memory;
    return 0;
}

int hpci_launch_open(struct hpci_launch *launch, const struct hpci_simulation *simulation)
{
    char module[PATH_MAX];

    if (hpci_simulator_find(module) < 0)
        return -ENOTSUP;
    const char *const variable = may_audit(module) ? "LD_AUDIT" : "LD_PRELOAD";
    if (strpbrk(module, may_audit(module) ? ":" : ": "))
        return hpci_fail(ENOTSUP, "%s cannot name %s; move it to a path without colons and spaces",
                         variable, module);
    const int status = share_memory(launch);
    if (status < 0)
        return status;
    struct hpci_simulator_memory *const memory = launch->memory;
    memory->version = HPCI_SIMULATOR_VERSION;
    memory->launcher = getpid();
    memory->key = hpci_now();
    memory->simulation = *simulation;
    snprintf(memory->loader_variable, sizeof memory->loader_variable, "%s", variable);
    memcpy(memory->module, module, strlen(module) + 1);
    return 0;
}

/* The user's own items come after ours, where a tunable overrides an earlier one. */
static void prepend(struct hpci_buffer *entries, const struct hpci_buffer *inherited,
                    const char *name, const char *item)
{
    const size_t length = strlen(name);

    hpci_buffer_printf(entries, "%s=%s", name, item);
    for (size_t at = 0; at < inherited->size; at += strlen(inherited->data + at) + 1) {
        const char *const entry = inherited->data + at;
        if (hpci_starts_with(entry, name) && entry[length] == '=' && entry[length + 1]) {
            hpci_buffer_printf(entries, ":%s", entry + length + 1);
            break;
        }
    }
    hpci_buffer_char(entries, '\0');
}

/* The length of the environment decides where the stack begins. The process ID is in it too, as
 * HPC_TARGET, so the padding makes up for that. */
void hpci_launch_environment(const struct hpci_launch *launch, int pid,
                             const struct hpci_buffer *inherited, struct hpci_buffer *entries)
{
    const struct hpci_simulator_memory *const memory = launch->memory;

    hpci_buffer_printf(entries, HPCI_SIMULATOR_VARIABLE "=%0*d:%020" PRIu64,
                       ID_AND_PID_DIGITS - snprintf(NULL, 0, "%d", pid), launch->segment,
                       memory->key);
    hpci_buffer_char(entries, '\0');
    prepend(entries, inherited, memory->loader_variable, memory->module);
    if (memory->simulation.baseline_cpuid)
        prepend(entries, inherited, "GLIBC_TUNABLES", baseline_tunables);
}

/* No process has that ID. */
void hpci_launch_abandon(const struct hpci_launch *launch)
{
    if (launch->memory && launch->memory->launcher == getpid())
        __atomic_store_n(&launch->memory->launcher, INT32_MAX, __ATOMIC_RELAXED);
}

void hpci_launch_close(struct hpci_launch *launch)
{
    hpci_launch_abandon(launch);
    if (launch->memory)
        shmdt(launch->memory);
    launch->memory = NULL;
}

/* IDs from another namespace say nothing here, so such a task has to have said that it ends. */
bool hpci_slot_task_is_gone(const struct hpci_simulated_thread *slot)
{
    if (slot->in_other_namespace)
        return slot->state == HPCI_SLOT_ENDED;
    return syscall(SYS_tgkill, slot->pid, slot->tid, 0) < 0 && errno == ESRCH;
}

void hpci_slot_free(struct hpci_simulated_thread *slot)
{
    const size_t state = offsetof(struct hpci_simulated_thread, state);
    const size_t after_state = state + sizeof slot->state;

    memset((char *)slot, 0, state);
    memset((char *)slot + after_state, 0,
           offsetof(struct hpci_simulated_thread, rows) - after_state);
    slot->state = HPCI_SLOT_FREE;
}

const char *hpci_program_obstacle(enum hpci_program_kind kind)
{
    switch (kind) {
    case HPCI_PROGRAM_STATIC:
        return "is statically linked";
    case HPCI_PROGRAM_PRIVILEGED:
        return "is set-uid or set-gid, or has capabilities";
    case HPCI_PROGRAM_OTHER_ARCHITECTURE:
        return "is not an x86-64 program";
    case HPCI_PROGRAM_OTHER_LIBC:
        return "uses musl, not glibc";
    default:
        return "did not load the simulator";
    }
}
