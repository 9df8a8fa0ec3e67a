/* The preset `files`: a sample for each call on a file. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "shikari/record/trace/sources.h"
#include "shikari/record/trace/tracer.h"

enum {
    TIME,
    CALLS,
    BYTES
};

static const struct tracer_weight weights[] = {
    [TIME] = {"time", "ns"}, [CALLS] = {"calls", "count"}, [BYTES] = {"bytes", "bytes"}};

static const char *const details[] = {"call", "path", "result"};

#define NAMED(error) [error] = #error

/* Those of file calls, in a table because glibc names errors only from 2.32 on. */
static const char *const error_names[] = {
    NAMED(EPERM),        NAMED(ENOENT),       NAMED(ESRCH),        NAMED(EINTR),
    NAMED(EIO),          NAMED(ENXIO),        NAMED(EBADF),        NAMED(EAGAIN),
    NAMED(ENOMEM),       NAMED(EACCES),       NAMED(EFAULT),       NAMED(EBUSY),
    NAMED(EEXIST),       NAMED(EXDEV),        NAMED(ENODEV),       NAMED(ENOTDIR),
    NAMED(EISDIR),       NAMED(EINVAL),       NAMED(ENFILE),       NAMED(EMFILE),
    NAMED(ETXTBSY),      NAMED(EFBIG),        NAMED(ENOSPC),       NAMED(ESPIPE),
    NAMED(EROFS),        NAMED(EPIPE),        NAMED(ENAMETOOLONG), NAMED(ENOSYS),
    NAMED(ELOOP),        NAMED(ENODATA),      NAMED(EOVERFLOW),    NAMED(EDESTADDRREQ),
    NAMED(EMSGSIZE),     NAMED(EOPNOTSUPP),   NAMED(ENETUNREACH),  NAMED(ECONNABORTED),
    NAMED(ECONNRESET),   NAMED(ENOBUFS),      NAMED(ENOTCONN),     NAMED(ETIMEDOUT),
    NAMED(ECONNREFUSED), NAMED(EHOSTUNREACH), NAMED(ESTALE),       NAMED(EDQUOT),
};

static const char *describe_result(int64_t result)
{
    static char number[32];
    const char *const name =
        result < 0 && -(uint64_t)result < HPCI_COUNT_OF(error_names) ? error_names[-result] : NULL;

    if (name || result >= 0)
        return name ? name : "ok";
    snprintf(number, sizeof number, "error %" PRIu64, -(uint64_t)result);
    return number;
}

static void take_call(struct tracer *tracer, struct traced_thread *thread,
                      const struct message *header)
{
    const struct file_message *const message = (const struct file_message *)header;
    char call[sizeof message->call + 1] = "";

    if (header->type != MESSAGE_FILE_CALL || header->size < sizeof *message)
        return;
    memcpy(call, message->call, sizeof message->call);
    const struct recorder_sample sample = {
        .time = message->time,
        .length = message->duration,
        .pid = thread->process->pid,
        .tid = thread->tid,
        .cpu = RECORDER_NO_CPU,
        .stack = tracer_stack(tracer, thread->process, message->stack),
        .details = {call, message->path, describe_result(message->result)},
        .weights = {[TIME] = message->duration,
                    [CALLS] = 1,
                    [BYTES] = message->moves_bytes && message->result > 0 ? message->result : 0},
    };
    tracer_check(tracer, recorder_emit(tracer->recorder, &sample));
}

static void *create(struct recorder *recorder, const struct source_request *request)
{
    static const struct tracer_kind kind = {"files", sizeof(struct tracer), .message = take_call};

    return tracer_create(&kind, recorder, request);
}

static int attach(void *self, const struct hpc_target *target, int32_t pid)
{
    (void)target;
    (void)pid;
    for (size_t i = 0; i < HPCI_COUNT_OF(details); i++)
        tracer_check(self, recorder_add_detail(((struct tracer *)self)->recorder, details[i]));
    return tracer_add_weights(self, weights, HPCI_COUNT_OF(weights));
}

const struct source files_source = {
    .name = "files",
    .description = "opens, reads, writes, syncs and stats, with path, bytes and duration",
    .create = create,
    .attach = attach,
    .fd = tracer_fd,
    .poll = tracer_poll,
    .resume = tracer_resume,
    .pause = tracer_pause,
    .finish = tracer_finish,
    .destroy = tracer_destroy,
};
