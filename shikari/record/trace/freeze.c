#include "shikari/record/trace/freeze.h"

#include <dirent.h>
#include <elf.h>
#include <stdio.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/map.h"
#include "cli/exit.h"

enum {
    RED_ZONE_BYTES = 128,
    MAX_ROUNDS = 100,
};

static bool is_zombie(int32_t pid, int32_t tid)
{
    struct hpci_buffer stat = {0};
    char path[64];

    snprintf(path, sizeof path, "/proc/%d/task/%d/stat", pid, tid);
    hpci_read_file(path, 4096, &stat);
    const char *const after_name = strrchr(hpci_buffer_string(&stat), ')');
    const bool ended = !after_name || strchr("ZX", after_name[2]);
    hpci_buffer_free(&stat);
    return ended;
}

/* Only looks: the exit of the command's first thread is for the session to collect. */
static bool wait_for_stop(struct freeze *freeze, struct held_thread *thread)
{
    const uint64_t deadline = hpci_now() + 5 * HPCI_SECOND;
    siginfo_t event = {0};

    while (waitid(P_PID, (id_t)thread->tid, &event,
                  WSTOPPED | WEXITED | WNOHANG | WNOWAIT | __WALL) == 0 &&
           !event.si_pid && !is_zombie(freeze->pid, thread->tid)) {
        if (hpci_now() > deadline) {
            freeze->incomplete = true;
            break;
        }
        usleep(50);
    }
    if (event.si_code != CLD_TRAPPED)
        return false;
    thread->signal = event.si_status >> 8 == PTRACE_EVENT_STOP ? 0 : event.si_status;
    return true;
}

static void keep_words(struct freeze *freeze, const void *bytes, size_t size)
{
    const size_t before = freeze->registers.count;

    or_die(HPCI_RESIZE(&freeze->registers, before + size / sizeof(uint64_t)));
    memcpy(freeze->registers.items + before, bytes, size / sizeof(uint64_t) * sizeof(uint64_t));
}

static void read_registers(struct freeze *freeze, int32_t tid)
{
    struct user_regs_struct general;
    uint64_t vectors[80] = {0};

    if (ptrace(PTRACE_GETREGSET, tid, NT_PRSTATUS, &(struct iovec){&general, sizeof general}) < 0)
        return;
    keep_words(freeze, &general, sizeof general);
    ptrace(PTRACE_GETREGSET, tid, NT_PRFPREG, &(struct iovec){vectors, sizeof vectors});
    keep_words(freeze, vectors, sizeof vectors);
#if defined(__x86_64__)
    or_die(HPCI_PUSH(&freeze->stack_pointers, general.rsp - RED_ZONE_BYTES));
#else
    or_die(HPCI_PUSH(&freeze->stack_pointers, general.sp));
#endif
}

static void hold_thread(struct freeze *freeze, int32_t tid)
{
    struct held_thread thread = {.tid = tid};

    if (ptrace(PTRACE_SEIZE, tid, 0, 0) < 0) {
        freeze->incomplete |= !is_zombie(freeze->pid, tid);
        return;
    }
    ptrace(PTRACE_INTERRUPT, tid, 0, 0);
    if (wait_for_stop(freeze, &thread))
        read_registers(freeze, tid);
    or_die(HPCI_PUSH(&freeze->threads, thread));
}

/* Returns whether it met a thread that it had not seen. */
static bool hold_new_threads(struct freeze *freeze, struct hpci_map *seen)
{
    const size_t seen_before = seen->count;
    char path[64];

    snprintf(path, sizeof path, "/proc/%d/task", freeze->pid);
    DIR *const tasks = opendir(path);
    if (!tasks)
        return false;
    for (const struct dirent *entry; (entry = readdir(tasks));) {
        const int32_t tid = (int32_t)strtol(entry->d_name, NULL, 10);
        if (tid > 0 && (*(uint64_t *)must(hpci_map_slot(seen, (uint64_t)tid)))++ == 0)
            hold_thread(freeze, tid);
    }
    closedir(tasks);
    return seen->count > seen_before;
}

void freeze_process(struct freeze *freeze, int32_t pid, int32_t waiting_tid)
{
    struct hpci_map seen = {0};

    freeze->pid = pid;
    or_die(hpci_map_put(&seen, (uint64_t)waiting_tid, 1));
    for (int round = 0; round < MAX_ROUNDS && hold_new_threads(freeze, &seen); round++)
        continue;
    hpci_map_free(&seen);
}

/* A thread that ended while it was held stays a zombie until its tracer collects it. */
static void collect(int32_t pid, int32_t tid)
{
    siginfo_t event;

    if (tid != pid && is_zombie(pid, tid))
        waitid(P_PID, (id_t)tid, &event, WEXITED | WNOHANG | __WALL);
}

void freeze_release(struct freeze *freeze)
{
    HPCI_EACH(thread, &freeze->threads) {
        const uint64_t deadline = hpci_now() + HPCI_SECOND;
        while (ptrace(PTRACE_DETACH, thread->tid, 0, (long)thread->signal) < 0 &&
               !is_zombie(freeze->pid, thread->tid) && hpci_now() < deadline)
            usleep(50);
        collect(freeze->pid, thread->tid);
    }
    HPCI_ARRAY_FREE(&freeze->threads);
    HPCI_ARRAY_FREE(&freeze->registers);
    HPCI_ARRAY_FREE(&freeze->stack_pointers);
}
