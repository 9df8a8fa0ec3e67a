/* POSIX asynchronous I/O, which glibc carries out on threads of its own without passing any
 * exported function. A request is sent before it is made, and its result when the program has it.
 */
#include <aio.h>

#include "shikari/record/preload/channel.h"
#include "shikari/record/preload/file_call.h"
#include "shikari/record/preload/interpose.h"

enum {
    OPERATION_SYNC = -1
};

static void begin(const struct aiocb *request, int operation, struct caller caller)
{
    const bool syncs = operation == OPERATION_SYNC;
    const char *const move = operation == LIO_READ ? "read" : "write";

    file_request_made(&(struct file_call){syncs ? "sync" : move,
                                          syncs ? FILE_OTHER : FILE_MOVES_BYTES,
                                          request->aio_fildes, NULL, caller, file_clock()},
                      request);
}

static void end_if_done(const struct aiocb *request)
{
    const int error = __atomic_load_n(&request->__error_code, __ATOMIC_ACQUIRE);

    if (error != EINPROGRESS)
        file_request_ended(request, error ? -error : request->__return_value);
}

static int end_if_refused(const struct aiocb *request, int result)
{
    if (result < 0)
        file_request_ended(request, -errno);
    return result;
}

static bool is_request(const struct aiocb *entry)
{
    return entry && entry->aio_lio_opcode != LIO_NOP;
}

/* On a 64-bit machine the variants differ in name alone. */
/* NOLINTBEGIN(bugprone-macro-parentheses,readability-inconsistent-declaration-parameter-name) */
#define SUBMIT(function, type, operation)                                                          \
    EXPORTED int function(type *request)                                                           \
    {                                                                                              \
        begin((struct aiocb *)request, operation, CALLER());                                       \
        return end_if_refused((struct aiocb *)request, NEXT(function)(request));                   \
    }

#define SYNC(function, type)                                                                       \
    EXPORTED int function(int kind, type *request)                                                 \
    {                                                                                              \
        begin((struct aiocb *)request, OPERATION_SYNC, CALLER());                                  \
        return end_if_refused((struct aiocb *)request, NEXT(function)(kind, request));             \
    }

#define SUBMIT_LIST(function, type)                                                                \
    EXPORTED int function(int mode, type *const list[], int count, struct sigevent *event)         \
    {                                                                                              \
        for (int i = 0; i < count; i++)                                                            \
            if (is_request((struct aiocb *)list[i]))                                               \
                begin((struct aiocb *)list[i], list[i]->aio_lio_opcode, CALLER());                 \
        const int result = NEXT(function)(mode, list, count, event);                               \
        for (int i = 0; mode == LIO_WAIT && i < count; i++)                                        \
            if (is_request((struct aiocb *)list[i]))                                               \
                end_if_done((struct aiocb *)list[i]);                                              \
        return result;                                                                             \
    }

#define SUSPEND(function, type)                                                                    \
    EXPORTED int function(const type *const list[], int count, const struct timespec *timeout)     \
    {                                                                                              \
        const int result = NEXT(function)(list, count, timeout);                                   \
        for (int i = 0; i < count; i++)                                                            \
            if (list[i])                                                                           \
                end_if_done((const struct aiocb *)list[i]);                                        \
        return result;                                                                             \
    }

#define ASK(result_type, function, type)                                                           \
    EXPORTED result_type function(type *request)                                                   \
    {                                                                                              \
        const result_type result = NEXT(function)(request);                                        \
        end_if_done((const struct aiocb *)request);                                                \
        return result;                                                                             \
    }

/* clang-format off */
SUBMIT(aio_read, struct aiocb, LIO_READ) SUBMIT(aio_read64, struct aiocb64, LIO_READ)
SUBMIT(aio_write, struct aiocb, LIO_WRITE) SUBMIT(aio_write64, struct aiocb64, LIO_WRITE)
SYNC(aio_fsync, struct aiocb) SYNC(aio_fsync64, struct aiocb64)
SUBMIT_LIST(lio_listio, struct aiocb) SUBMIT_LIST(lio_listio64, struct aiocb64)
SUSPEND(aio_suspend, struct aiocb) SUSPEND(aio_suspend64, struct aiocb64)
ASK(int, aio_error, const struct aiocb) ASK(int, aio_error64, const struct aiocb64)
ASK(ssize_t, aio_return, struct aiocb) ASK(ssize_t, aio_return64, struct aiocb64)
/* NOLINTEND(bugprone-macro-parentheses,readability-inconsistent-declaration-parameter-name) */
    /* clang-format on */
