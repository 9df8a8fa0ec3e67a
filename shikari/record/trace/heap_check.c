/* The preset `heap-check`: a sample for each misuse of the heap. The program checks a block when it
 * frees it, and this side checks all of them now and then, and when the program is about to end. */
#include <signal.h>
#include <stdio.h>

#include "base/clock.h"
#include "base/number.h"
#include "base/text.h"
#include "cli/exit.h"
#include "shikari/record/trace/heap_findings.h"
#include "shikari/record/trace/heap_scan.h"
#include "shikari/record/trace/sources.h"
#include "shikari/store/heap_errors.h"

enum {
    SCAN_PAUSE_NS = 100 * 1000 * 1000,
    PAUSE_PER_SCAN_TIME = 20,
    MOST_ERRORS = 100000, /* of a process's messages, and of one scan */
};

struct checked_process {
    uint64_t first_leaf;
    uint32_t family, error_count;
    int32_t tid; /* of the last message; the first thread may have ended */
    bool has_forked, asked_for_scan, had_last_scan;
    struct findings findings;
};

struct heap_check {
    struct tracer tracer;
    /* The stacks of ended processes that had forked, by family_key(). */
    struct hpci_map inherited_stacks;
    uint64_t next_scan;
    bool saw_blocks, saw_allocator;
};

/* When and where errors are found. */
struct occasion {
    struct heap_check *self;
    const struct traced_process *process;
    int32_t tid;
    uint64_t time, stack;
    const char *frame;
};

static uint64_t family_key(uint32_t family, uint64_t key)
{
    return key + family * UINT64_C(0x9e3779b97f4a7c15);
}

/* A block may be older than the fork that made its process. */
static uint32_t find_stack(const struct occasion *occasion, uint64_t key)
{
    const uint32_t family = ((const struct checked_process *)occasion->process->data)->family;
    const uint64_t *stack = hpci_map_find(&occasion->process->stacks, key);

    HPCI_EACH(other, &occasion->self->tracer.processes) {
        const struct checked_process *const checked = (*other)->data;
        if (!stack && checked && checked->family == family)
            stack = hpci_map_find(&(*other)->stacks, key);
    }
    if (!stack)
        stack = hpci_map_find(&occasion->self->inherited_stacks, family_key(family, key));
    return stack ? (uint32_t)*stack : STACK_EMPTY;
}

static struct finding make_finding(const struct occasion *occasion, const struct heap_fault *fault)
{
    struct recorder *const recorder = occasion->self->tracer.recorder;
    const struct block_entry *const block = &fault->block;
    char error[32];

    snprintf(error, sizeof error, "[%s]", heap_error_names[fault->error]);
    uint32_t stack = recorder_join(recorder, STACK_EMPTY, error, STACK_EMPTY);
    if (fault->address)
        stack = recorder_join(recorder, stack, FRAME_NAME_ALLOCATED,
                              find_stack(occasion, block->allocated_by));
    if (fault->address && block->status.state != BLOCK_LIVE)
        stack =
            recorder_join(recorder, stack, FRAME_NAME_FREED, find_stack(occasion, block->freed_by));
    stack = recorder_join(recorder, stack, occasion->frame, find_stack(occasion, occasion->stack));
    return (struct finding){*fault, occasion->time, occasion->tid, stack, false, false};
}

static void note_too_many(const struct occasion *occasion)
{
    tracer_note(&occasion->self->tracer,
                "%s has more than %s errors, and the rest are left out; mend these first.",
                occasion->process->name, hpci_format_grouped(MOST_ERRORS).text);
}

static void take_scanned(void *context, const struct heap_fault *fault)
{
    const struct occasion *const occasion = context;
    struct findings *const findings =
        &((struct checked_process *)occasion->process->data)->findings;

    if (findings->scanned.count == MOST_ERRORS) {
        note_too_many(occasion);
        return;
    }
    struct finding finding = make_finding(occasion, fault);
    finding.is_from_scan = true;
    or_die(HPCI_PUSH(&findings->scanned, finding));
}

/* Returns whether all blocks were checked. Otherwise the results of the scan before stand. */
static bool scan(struct occasion *occasion)
{
    struct tracer *const tracer = &occasion->self->tracer;
    struct checked_process *const checked = occasion->process->data;
    struct findings *const findings = &checked->findings;
    const uint64_t inode = arena_inode(tracer->arena);
    const int32_t pid = occasion->process->pid;
    struct memory memory;

    if (!memory_open(&memory, pid, checked->tid, inode) && !memory_open(&memory, pid, pid, inode))
        return false;
    __typeof__(findings->scanned) earlier = findings->scanned;
    memset(&findings->scanned, 0, sizeof findings->scanned);
    const bool is_whole = heap_scan(&memory, checked->first_leaf, take_scanned, occasion);
    memory_close(&memory);
    if (!is_whole) {
        HPCI_ARRAY_FREE(&findings->scanned);
        findings->scanned = earlier;
        return false;
    }
    HPCI_ARRAY_FREE(&earlier);
    findings_forget_messages(findings);
    return true;
}

/* After its last scan, the PID may be that of the next program. */
static bool scan_running(struct heap_check *self, const struct traced_process *process)
{
    const struct checked_process *const checked = process->data;

    return checked && !process->replaced && !checked->had_last_scan &&
           scan(&(struct occasion){self, process, process->pid, hpci_now(), 0,
                                   FRAME_NAME_FOUND " while running]"});
}

static const char *signal_name(int32_t number)
{
    static const char *const names[] = {
        [SIGHUP] = "SIGHUP",   [SIGINT] = "SIGINT",   [SIGQUIT] = "SIGQUIT", [SIGILL] = "SIGILL",
        [SIGTRAP] = "SIGTRAP", [SIGABRT] = "SIGABRT", [SIGBUS] = "SIGBUS",   [SIGFPE] = "SIGFPE",
        [SIGKILL] = "SIGKILL", [SIGSEGV] = "SIGSEGV", [SIGPIPE] = "SIGPIPE", [SIGALRM] = "SIGALRM",
        [SIGTERM] = "SIGTERM",
    };

    return (uint32_t)number < HPCI_COUNT_OF(names) && names[number] ? names[number] : "a signal";
}

static void scan_at_end(struct occasion *occasion, const char *ending)
{
    struct checked_process *const checked = occasion->process->data;
    char frame[48];

    snprintf(frame, sizeof frame, FRAME_NAME_FOUND " at %s]", ending);
    occasion->frame = frame;
    checked->had_last_scan |= scan(occasion);
    occasion->frame = NULL;
    findings_settle(&checked->findings, &occasion->self->tracer, occasion->process->pid, true);
}

static bool is_target_of_kill(const struct traced_process *process, int32_t target, int32_t sender)
{
    if (target > 0 || target == -1)
        return target == -1 ? process->pid != sender : process->pid == target;
    return (int64_t)getpgid(process->pid) == (target ? -(int64_t)target : getpgid(sender));
}

static void take_ending(struct occasion *occasion, const struct heap_ending_message *message)
{
    struct heap_check *const self = occasion->self;

    occasion->stack = message->stack;
    if (message->ending != ENDING_KILL) {
        ((struct checked_process *)occasion->process->data)->asked_for_scan = true;
        scan_at_end(occasion, message->ending == ENDING_SIGNAL ? signal_name(message->number)
                              : message->ending == ENDING_EXEC ? "exec"
                                                               : "exit");
        return;
    }
    HPCI_EACH(process, &self->tracer.processes) {
        struct occasion other = {self, *process, (*process)->pid, occasion->time, 0, NULL};
        if ((*process)->data && !(*process)->replaced &&
            is_target_of_kill(*process, message->number, occasion->process->pid))
            scan_at_end(*process == occasion->process ? occasion : &other, "SIGKILL");
    }
}

static void take_error(struct occasion *occasion, const struct heap_error_message *message)
{
    struct checked_process *const checked = occasion->process->data;

    if (message->fault.error >= HEAP_ERROR_COUNT)
        return;
    if (checked->error_count == MOST_ERRORS) {
        note_too_many(occasion);
        return;
    }
    checked->error_count++;
    occasion->time = message->time;
    occasion->stack = message->stack;
    occasion->frame = message->fault.error == HEAP_WRITE_AFTER_FREE ? FRAME_NAME_FOUND
                          " during a later call]"
                                                                    : FRAME_NAME_FOUND "]";
    const struct finding finding = make_finding(occasion, &message->fault);
    findings_add(&checked->findings, &occasion->self->tracer, occasion->process->pid, &finding);
}

static void take_allocator(struct heap_check *self, const struct traced_process *process,
                           const struct message *message)
{
    const char *const name = hpci_base_name(tracer_text(message, 0));

    self->saw_allocator = true;
    if (message->type == MESSAGE_ALLOCATOR)
        tracer_note(&self->tracer,
                    "%s was not checked, because it allocates through %s; run it with the C "
                    "library's allocator.",
                    process->name, name);
    else
        tracer_note(&self->tracer,
                    "%s has an allocator of its own, and what that does not pass on to the C "
                    "library's is not checked; build it with the system's.",
                    name);
}

static void take_table(struct traced_process *process, const struct heap_table_message *message)
{
    struct checked_process *const checked = process->data ?: must(calloc(1, sizeof *checked));

    process->data = checked;
    checked->first_leaf = message->first_leaf;
    checked->family = message->family;
}

static void take_message(struct tracer *tracer, struct traced_thread *thread,
                         const struct message *message)
{
    struct heap_check *const self = (struct heap_check *)tracer;
    struct occasion occasion = {self, thread->process, thread->tid, hpci_now(), 0, NULL};

    if (message->type == MESSAGE_ALLOCATOR || message->type == MESSAGE_UNSEEN_ALLOCATOR)
        take_allocator(self, thread->process, message);
    else if (message->type == MESSAGE_HEAP_TABLE)
        take_table(thread->process, (const struct heap_table_message *)message);
    else if (message->type == MESSAGE_HEAP_UNLISTED)
        tracer_note(tracer,
                    "%s had no memory left for the table of blocks, so some were not checked; "
                    "raise its limit (ulimit -v).",
                    thread->process->name);
    struct checked_process *const checked = thread->process->data;
    if (checked) {
        checked->tid = thread->tid;
        checked->has_forked |= message->type == MESSAGE_FORKING;
    }
    if (checked && message->type == MESSAGE_HEAP_ERROR)
        take_error(&occasion, (const struct heap_error_message *)message);
    if (checked && message->type == MESSAGE_HEAP_ENDING)
        take_ending(&occasion, (const struct heap_ending_message *)message);
    if (message->type == MESSAGE_HEAP_ENDING)
        arena_answer(tracer->arena, (uint32_t)(thread - tracer->threads));
}

static void end_process(struct tracer *tracer, struct traced_process *process)
{
    struct heap_check *const self = (struct heap_check *)tracer;
    struct checked_process *const checked = process->data;
    size_t cursor = 0;

    if (!checked)
        return;
    findings_settle(&checked->findings, tracer, process->pid, true);
    if (checked->asked_for_scan && !checked->had_last_scan)
        tracer_note(tracer,
                    "%s was checked only where it freed blocks, because shikari could not read its "
                    "memory; run as root, and in the same PID namespace.",
                    process->name);
    else if (!checked->had_last_scan && !process->sandboxed)
        tracer_note(tracer,
                    "%s ended with no last check, as by SIGKILL, so bad writes "
                    "of its last moments may be missing; end it with SIGTERM.",
                    process->name);
    self->saw_blocks |= process->stacks.count > 0;
    for (const struct hpci_map_entry *entry;
         checked->has_forked && (entry = hpci_map_next(&process->stacks, &cursor));)
        or_die(hpci_map_put(&self->inherited_stacks, family_key(checked->family, entry->key),
                            entry->value));
    findings_free(&checked->findings);
    free(checked);
    process->data = NULL;
}

static void *create(struct recorder *recorder, const struct source_request *request)
{
    static const struct tracer_kind kind = {
        PRESET_HEAP_CHECK, sizeof(struct heap_check), take_message, NULL, end_process, false};

    recorder_store_used_stacks_only(recorder);
    return tracer_create(&kind, recorder, request);
}

static int attach(void *source, const struct hpc_target *target, int32_t pid)
{
    (void)target;
    (void)pid;
    ((struct heap_check *)source)->next_scan = hpci_now() + SCAN_PAUSE_NS;
    recorder_fact(((struct tracer *)source)->recorder, FACT_EVENT, PRESET_HEAP_CHECK);
    return findings_declare(source);
}

/* SIGKILL gives no warning, so the blocks are also checked in a small share of the time. */
static int poll_and_scan(void *source)
{
    struct heap_check *const self = source;

    tracer_poll(source);
    const uint64_t start = hpci_now();
    if (start < self->next_scan)
        return self->tracer.status;
    HPCI_EACH(process, &self->tracer.processes) {
        struct checked_process *const checked = (*process)->data;
        scan_running(self, *process);
        if (checked)
            findings_settle(&checked->findings, source, (*process)->pid, false);
    }
    const uint64_t end = hpci_now();
    self->next_scan = end + SCAN_PAUSE_NS + (end - start) * PAUSE_PER_SCAN_TIME;
    return self->tracer.status;
}

static int finish(void *source, uint64_t time)
{
    struct heap_check *const self = source;

    HPCI_EACH(process, &self->tracer.processes)
        if (scan_running(self, *process))
            ((struct checked_process *)(*process)->data)->had_last_scan = true;
    const int status = tracer_finish(source, time);
    if (!self->saw_blocks && !self->saw_allocator)
        recorder_note(self->tracer.recorder,
                      "No allocation was seen. A program that has its own allocator linked in "
                      "does not call malloc; build it with the system's.");
    return status;
}

static void destroy(void *source)
{
    struct heap_check *const self = source;

    HPCI_EACH(process, &self->tracer.processes)
        end_process(source, *process);
    hpci_map_free(&self->inherited_stacks);
    tracer_destroy(source);
}

/* It has no step for a pause: damage is found long after it is done, so none can be left out. */
const struct source heap_check_source = {
    .name = PRESET_HEAP_CHECK,
    .description = "overruns, underruns, writes after free, double and invalid frees",
    .create = create,
    .attach = attach,
    .fd = tracer_fd,
    .poll = poll_and_scan,
    .resume = tracer_resume,
    .finish = finish,
    .destroy = destroy,
};
