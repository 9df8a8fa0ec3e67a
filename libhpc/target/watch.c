#include "target/watch.h"

#include "base/error.h"
#include "kernel/descriptor.h"

#include <stdint.h>
#include <sys/epoll.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <unistd.h>

#ifndef SYS_pidfd_open
#define SYS_pidfd_open 434
#endif

enum {
    TICK_NS = 10000000
};

static int cannot_watch(void)
{
    return hpci_fail_errno("cannot watch for the target's end");
}

int hpci_watch_open(struct hpci_watch *watch)
{
    *watch = (struct hpci_watch){.fd = hpci_fd_keep(epoll_create1(EPOLL_CLOEXEC)), .trigger = -1};
    return watch->fd < 0 ? cannot_watch() : 0;
}

static int open_ticker(void)
{
    const struct itimerspec ticks = {.it_interval.tv_nsec = TICK_NS, .it_value.tv_nsec = TICK_NS};
    int fd = hpci_fd_keep(timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK));
    if (fd >= 0)
        timerfd_settime(fd, 0, &ticks, NULL);
    return fd;
}

int hpci_watch_process(struct hpci_watch *watch, int pid)
{
    if (watch->trigger >= 0) {
        epoll_ctl(hpci_fd_checked(watch->fd), EPOLL_CTL_DEL, hpci_fd_checked(watch->trigger), NULL);
        hpci_fd_release(watch->trigger);
    }
    watch->trigger = pid ? hpci_fd_keep((int)syscall(SYS_pidfd_open, pid, 0)) : -1;
    watch->ticking = watch->trigger < 0;
    if (watch->ticking)
        watch->trigger = open_ticker();
    struct epoll_event event = {.events = EPOLLIN};
    if (watch->trigger < 0 ||
        epoll_ctl(hpci_fd_checked(watch->fd), EPOLL_CTL_ADD, watch->trigger, &event) < 0)
        return cannot_watch();
    return 0;
}

bool hpci_watch_wait(const struct hpci_watch *watch, int timeout_ms)
{
    struct epoll_event event;
    /* If the program has closed the descriptors, the caller looks at every tick. */
    if (hpci_fd_checked(watch->fd) < 0 ||
        (watch->trigger >= 0 && hpci_fd_checked(watch->trigger) < 0))
        return timeout_ms != 0 && nanosleep(&(struct timespec){.tv_nsec = TICK_NS}, NULL) == 0;
    if (epoll_wait(watch->fd, &event, 1, timeout_ms) <= 0)
        return false;
    uint64_t ticks;
    return !watch->ticking || read(watch->trigger, &ticks, sizeof ticks) > 0;
}

void hpci_watch_close(struct hpci_watch *watch)
{
    hpci_fd_release(watch->trigger);
    hpci_fd_release(watch->fd);
}
