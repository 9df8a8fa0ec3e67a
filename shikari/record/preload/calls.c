/* The probes that -finstrument-functions calls. The recorder keeps the stack of open calls. */
#include <link.h>
#include <string.h>

#include "shikari/record/preload/channel.h"
#include "shikari/record/preload/interpose.h"
#include "shikari/record/preload/java_probe.h"
#include "shikari/record/preload/jumps.h"
#include "shikari/record/preload/mappings.h"
#include "shikari/record/preload/probe_clock.h"
#include "shikari/record/preload/stack.h"

EXPORTED void __cyg_profile_func_enter(void *function, void *call_site);
EXPORTED void __cyg_profile_func_exit(void *function, void *call_site);
EXPORTED java_probe_sender shikari_send_java_probe;

static _Atomic bool calibrated;
static THREAD_LOCAL uint64_t fork_token;

/* gcc jumps to the last probe when it can; the function's frame is then the probe's own. */
static uint64_t frame_of(const struct caller *caller, uint64_t call_site)
{
    return caller->pc == call_site ? caller->sp : stack_frame_address(caller);
}

static inline __attribute__((always_inline)) void send_probe(enum message_type type,
                                                             uint64_t function, uint64_t call_site,
                                                             const struct caller *caller)
{
    if (type == MESSAGE_ENTER && function && !mappings_are_covering(function))
        mappings_cover(&function, 1);
    /* Waiting for room must be over before the clock is read, and be reported before the probe. */
    channel_make_room(4 * sizeof(struct probe_message));
    if (sender.stalled_ns) {
        const uint64_t stalled_ns = sender.stalled_ns;
        sender.stalled_ns = 0;
        channel_send_value(MESSAGE_STALLED, stalled_ns);
    }
    struct probe_message *const message = channel_reserve(type, sizeof *message);
    message->function = function;
    message->frame = type == MESSAGE_JAVA_PROBE ? 0 : frame_of(caller, call_site);
    message->call_site = (uint32_t)call_site;
    message->probe_site = (uint32_t)caller->pc;
    message->time = probe_clock_now();
    channel_send_local(&message->header);
}

/* Empty calls, through the same path as real ones. */
static void calibrate(void)
{
    void (*volatile const enter)(void *, void *) = __cyg_profile_func_enter;
    void (*volatile const leave)(void *, void *) = __cyg_profile_func_exit;

    calibrated = true;
    for (int i = 0; i < CALIBRATION_CALLS; i++) {
        enter(NULL, NULL);
        leave(NULL, NULL);
    }
}

void __cyg_profile_func_enter(void *function, void *call_site)
{
    const struct caller caller = CALLER();

    if (!calibrated)
        calibrate();
    if (!channel_enter()) {
        channel_count_if_lost();
        return;
    }
    send_probe(MESSAGE_ENTER, (uint64_t)function, (uint64_t)call_site, &caller);
    channel_leave();
}

void __cyg_profile_func_exit(void *function, void *call_site)
{
    const struct caller caller = CALLER();

    if (!channel_enter())
        return;
    send_probe(MESSAGE_LEAVE, (uint64_t)function, (uint64_t)call_site, &caller);
    channel_leave();
}

void shikari_send_java_probe(enum java_probe probe, uint64_t method)
{
    if (!calibrated)
        calibrate();
    if (!channel_enter()) {
        channel_count_if_lost();
        return;
    }
    send_probe(MESSAGE_JAVA_PROBE, method, probe, &(struct caller){0});
    channel_leave();
}

static int is_jvm(struct dl_phdr_info *library, size_t size, void *unused)
{
    (void)size;
    (void)unused;
    return strstr(library->dlpi_name, "/libjvm.so") != NULL;
}

/* So that the recorder can give the right advice. */
__attribute__((destructor)) static void tell_of_jvm(void)
{
    if (!calibrated && dl_iterate_phdr(is_jvm, NULL) && channel_enter()) {
        channel_send_value(MESSAGE_HAS_JVM, 0);
        channel_leave();
    }
}

/* A function that jumps away or exits gets its time up to then. */
__attribute__((destructor)) static void send_clock(void)
{
    if (channel_enter()) {
        channel_send_value(MESSAGE_CLOCK, hpci_now());
        channel_leave();
    }
}

/* The child of a fork begins inside its parent's open calls. */
static void before_fork(void)
{
    if (!channel_enter())
        return;
    fork_token = atomic_fetch_add(&arena->order, 2);
    channel_send_value(MESSAGE_FORKING, fork_token);
    channel_leave();
}

static void in_child(void)
{
    if (!channel_enter())
        return;
    if (calibrated)
        mappings_cover(&(uint64_t){(uint64_t)in_child}, 1);
    channel_send_value(MESSAGE_FORKED, fork_token);
    channel_leave();
}

__attribute__((constructor)) static void start(void)
{
    /* The C library has empty probes, which RTLD_DEEPBIND would find. */
    (void)NEXT(__cyg_profile_func_enter);
    (void)NEXT(__cyg_profile_func_exit);
    before_jump = send_clock;
    at_fork(before_fork, in_child);
}
