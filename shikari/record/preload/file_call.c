#include "shikari/record/preload/file_call.h"

#include <fcntl.h>
#include <string.h>

#include "base/clock.h"
#include "shikari/record/preload/channel.h"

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

static void send_call(const struct file_call *call, int64_t result, uint64_t end)
{
    const uint64_t stack = stack_send(&call->caller, NULL);
    char *const path = channel_scratch()->text;
    const size_t size = path_of_call(path, call, result) + 1;
    struct file_message *const message = channel_reserve(MESSAGE_FILE_CALL, sizeof *message + size);

    message->time = call->start;
    message->duration = end - call->start;
    message->stack = stack;
    message->result = result;
    message->moves_bytes = call->effect == FILE_MOVES_BYTES;
    strncpy(message->call, call->name, sizeof message->call - 1);
    memcpy(message->path, path, size);
    channel_send(&message->header);
}

void file_call_ended(const struct file_call *call, int64_t result)
{
    const uint64_t end = hpci_now();

    if (!channel_enter()) {
        channel_count_if_lost();
        return;
    }
    if (is_measuring())
        send_call(call, result < 0 ? -sender.saved_errno : result, end);
    channel_leave();
}
