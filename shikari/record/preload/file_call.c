#include "shikari/record/preload/file_call.h"

#include <fcntl.h>
#include <string.h>

#include "shikari/record/preload/channel.h"
#include "shikari/record/preload/interpose.h"
#include "shikari/record/preload/objects.h"

/* Before glibc 2.34, the threads that carry out asynchronous calls use exported functions. */
static struct address_range aio_library;

__attribute__((constructor)) static void find_aio_library(void)
{
    const struct object object = object_at(find_next("aio_init"));

    if (!object_function(&object, "read"))
        aio_library = object.extent;
}

static size_t append(char *text, size_t length, const char *more)
{
    const size_t added = strnlen(more, MAX_TEXT - 1 - length);

    memcpy(text + length, more, added);
    text[length + added] = '\0';
    return length + added;
}

/* The kernel's answer stays right through dup, rename, chdir and descriptors that came by exec. */
static size_t path_of_fd(char *text, int fd)
{
    static const char deleted[] = " (deleted)";
    char link[48] = "/proc/thread-self/cwd";
    char digits[12] = "";
    char *first = digits + sizeof digits - 1;

    if (fd >= 0) {
        do
            *--first = (char)('0' + fd % 10);
        while (fd /= 10);
        append(link, append(link, 0, "/proc/thread-self/fd/"), first);
    }
    ssize_t length = fd >= 0 || fd == AT_FDCWD ? readlink(link, text, MAX_TEXT - 1) : -1;
    if (length < 0)
        return append(text, 0, "[no file]");
    text[length] = '\0';
    if ((size_t)length > strlen(deleted) && !strcmp(text + length - strlen(deleted), deleted))
        length -= (ssize_t)strlen(deleted);
    return append(text, (size_t)length, "");
}

static size_t path_from(char *text, int folder, const char *path)
{
    if (*path == '/')
        return append(text, 0, path);
    const size_t length = path_of_fd(text, folder);
    while (path[0] == '.' && (path[1] == '/' || !path[1]))
        path += 1 + strspn(path + 1, "/");
    return *path ? append(text, append(text, length, length > 1 ? "/" : ""), path) : length;
}

static size_t path_of_call(char *text, const struct file_call *call, int64_t result)
{
    if (call->effect == FILE_OPENS && result >= 0)
        return path_of_fd(text, (int)result);
    /* The kernel reads the path first, so after any other failure it is safe to read. */
    if (!call->path || result == -EFAULT || result == -EINVAL)
        return path_of_fd(text, call->path ? -1 : call->fd);
    return path_from(text, call->fd, call->path);
}

static void send_call(const struct file_call *call, int64_t result, uint64_t end,
                      const void *request)
{
    const uint64_t stack = stack_send(&call->caller, NULL);
    char *const path = channel_scratch()->text;
    const size_t size = path_of_call(path, call, result) + 1;
    struct file_message *const message = channel_reserve(MESSAGE_FILE_CALL, sizeof *message + size);

    message->time = call->start;
    message->duration = end - call->start;
    message->stack = stack;
    message->request = (uint64_t)request;
    message->result = result;
    message->moves_bytes = call->effect == FILE_MOVES_BYTES;
    strncpy(message->call, call->name, sizeof message->call - 1);
    memcpy(message->path, path, size);
    channel_send(&message->header);
}

static bool enter(void)
{
    if (channel_enter())
        return true;
    channel_count_if_lost();
    return false;
}

void file_call_ended(const struct file_call *call, int64_t result)
{
    const uint64_t end = file_clock();

    if ((call->effect != FILE_OPENS && range_holds(aio_library, call->caller.pc)) || !enter())
        return;
    if (is_measuring())
        send_call(call, result < 0 ? -sender.saved_errno : result, end, NULL);
    channel_leave();
}

void file_request_made(const struct file_call *call, const void *request)
{
    if (!enter())
        return;
    if (is_measuring())
        send_call(call, 0, call->start, request);
    channel_leave();
}

void file_request_ended(const void *request, int64_t result)
{
    if (!enter())
        return;
    struct file_result_message *const message =
        channel_reserve(MESSAGE_FILE_RESULT, sizeof *message);
    message->time = hpci_now();
    message->request = (uint64_t)request;
    message->result = result;
    channel_send(&message->header);
    channel_leave();
}
