#include "shikari/record/trace/freeze.h"

#include <elf.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/uio.h>

#include "base/clock.h"
#include "base/map.h"
#include "base/procfs.h"
#include "cli/exit.h"

enum {
    RED_ZONE_BYTES = 128,
    MAX_ROUNDS = 100,
};

struct search {
    struct freeze *freeze;
    struct hpci_map seen;
};

static void keep_words(struct freeze *freeze, const void *bytes, size_t size)
{
    const size_t before = freeze->registers.count;

    or_die(HPCI_RESIZE(&freeze->registers, before + size / sizeof(uint64_t)));
    memcpy(freeze->registers.items + before, bytes, size / sizeof(uint64_t) * sizeof(uint64_t));
}

static void keep_registers(struct freeze *freeze, int32_t tid,
                           const struct user_regs_struct *general)
{
    uint64_t vectors[80] = {0};

    keep_words(freeze, general, sizeof *general);
    ptrace(PTRACE_GETREGSET, tid, NT_PRFPREG, &(struct iovec){vectors, sizeof vectors});
    keep_words(freeze, vectors, sizeof vectors);
#if defined(__x86_64__)
    or_die(HPCI_PUSH(&freeze->stack_pointers, general->rsp - RED_ZONE_BYTES));
#else
    or_die(HPCI_PUSH(&freeze->stack_pointers, general->sp));
#endif
}

static int stop_if_new(int tid, void *context)
{
    struct search *const search = context;
    struct freeze *const freeze = search->freeze;
    struct thread_stop stop = {.pid = freeze->pid, .tid = tid};
    struct user_regs_struct general;

    if ((*(uint64_t *)must(hpci_map_slot(&search->seen, (uint64_t)tid)))++ > 0)
        return 0;
    const int status = thread_stop(&stop, 5 * HPCI_SECOND, &general);
    if (status == 0)
        keep_registers(freeze, tid, &general);
    freeze->incomplete |= status < 0 && status != -ESRCH;
    or_die(HPCI_PUSH(&freeze->threads, stop));
    return 0;
}

void freeze_process(struct freeze *freeze, int32_t pid, int32_t waiting_tid)
{
    struct search search = {.freeze = freeze};
    size_t seen_before = 0;

    freeze->pid = pid;
    or_die(hpci_map_put(&search.seen, (uint64_t)waiting_tid, 1));
    /* A thread may start another before it is stopped. */
    for (int round = 0; round < MAX_ROUNDS && search.seen.count > seen_before; round++) {
        seen_before = search.seen.count;
        hpci_proc_each(pid, stop_if_new, &search);
    }
    hpci_map_free(&search.seen);
}

void freeze_release(struct freeze *freeze)
{
    HPCI_EACH(stop, &freeze->threads)
        thread_resume(stop, HPCI_SECOND);
    HPCI_ARRAY_FREE(&freeze->threads);
    HPCI_ARRAY_FREE(&freeze->registers);
    HPCI_ARRAY_FREE(&freeze->stack_pointers);
}
