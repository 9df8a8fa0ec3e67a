/* The only door to perf_event_open(2) and to the descriptors that it returns. Failures are
 * negative errnos and leave hpc_last_error() alone: the caller knows how to explain them. */
#ifndef HPCI_KERNEL_PERF_H
#define HPCI_KERNEL_PERF_H

#include <linux/perf_event.h>
#include <stddef.h>
#include <sys/types.h>

/* A stand-in kernel, for tests. A NULL member leaves that call to the real kernel. */
struct hpci_perf_kernel {
    int (*open)(const struct perf_event_attr *attr, pid_t pid, int cpu, int group_fd,
                unsigned long flags);
    int (*ioctl)(int fd, unsigned long request, unsigned long argument);
    ssize_t (*read)(int fd, void *buffer, size_t size);
    int (*map)(int fd, size_t size, void **address);
    void (*unmap)(void *address, size_t size);
    void (*close)(int fd);
};

/* Sends the calls below to `kernel`, or with NULL to the real one again. Not thread-safe. */
void hpci_perf_use(const struct hpci_perf_kernel *kernel);

/* Returns a close-on-exec descriptor. Sets attr.size itself, and on EMFILE raises the soft
 * descriptor limit and tries again. */
int hpci_perf_open(const struct perf_event_attr *attr, pid_t pid, int cpu, int group_fd,
                   unsigned long flags);

int hpci_perf_ioctl(int fd, unsigned long request, unsigned long argument);

/* One read(2): not a cancellation point, and errno is untouched. */
ssize_t hpci_perf_read(int fd, void *buffer, size_t size);

/* Maps `size` bytes, shared and writable: the control page and then 0 or 2^n pages of ring. */
int hpci_perf_map(int fd, size_t size, void **address);
void hpci_perf_unmap(void *address, size_t size);

/* Ignores a negative descriptor. */
void hpci_perf_close(int fd);

#endif
