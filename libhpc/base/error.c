#include "base/error.h"

#include <hpc/common.h>
#include <stdio.h>
#include <string.h>

static _Thread_local char last_error[HPCI_ERROR_SIZE];

const char *hpc_last_error(void)
{
    return last_error;
}

const char *hpc_version(void)
{
    return PACKAGE_VERSION;
}

int hpci_vfail(int errnum, const char *format, va_list arguments)
{
    char message[HPCI_ERROR_SIZE];

    vsnprintf(message, sizeof message, format, arguments);
    memcpy(last_error, message, strlen(message) + 1);
    errno = errnum > 0 ? errnum : EIO;
    return -errno;
}

int hpci_fail(int errnum, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    const int status = hpci_vfail(errnum, format, arguments);
    va_end(arguments);
    return status;
}

static const char *describe_errno(int errnum, char *buffer, size_t size)
{
    if (errnum == ENOSPC)
        return "the disk is full; free some space, or write to another file system";
    if (errnum == EDQUOT)
        return "your disk quota is used up; free some space, or write to another file system";
    return strerror_r(errnum, buffer, size);
}

int hpci_fail_errno(const char *format, ...)
{
    const int errnum = errno;
    char reason[128];
    va_list arguments;

    va_start(arguments, format);
    hpci_vfail(errnum, format, arguments);
    va_end(arguments);
    return hpci_fail(errnum, "%s: %s", last_error, describe_errno(errnum, reason, sizeof reason));
}

int hpci_fail_context(int status, const char *format, ...)
{
    char context[HPCI_ERROR_SIZE];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(context, sizeof context, format, arguments);
    va_end(arguments);
    return hpci_fail(-status, "%s: %s", context, last_error);
}

int hpci_fail_memory(void)
{
    return hpci_fail(ENOMEM, "out of memory");
}
