/* The calling thread's last failure, which hpc_last_error() hands out. */
#ifndef HPC_BASE_ERROR_H
#define HPC_BASE_ERROR_H

#include <errno.h>
#include <stdarg.h>

#define HPCI_PRINTF(format_at, arguments_at)                                                       \
    __attribute__((format(printf, format_at, arguments_at)))

enum {
    HPCI_ERROR_SIZE = 1024
};

/* Sets errno and the message ("cause; cure", no full stop) and returns -errnum. It never
 * allocates, and an argument may be hpc_last_error() itself. */
int hpci_fail(int errnum, const char *format, ...) HPCI_PRINTF(2, 3);
int hpci_vfail(int errnum, const char *format, va_list arguments) HPCI_PRINTF(2, 0);

/* The same for a failed system call: takes errno, and appends ": " and its text. */
int hpci_fail_errno(const char *format, ...) HPCI_PRINTF(1, 2);

/* Puts "context: " before the present message. Returns `status`, a negative errno. */
int hpci_fail_context(int status, const char *format, ...) HPCI_PRINTF(2, 3);

/* Returns -ENOMEM. */
int hpci_fail_memory(void);

#endif
