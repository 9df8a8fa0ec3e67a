/* Keeps the program from leaving a call of the library halfway, with a lock held or a file open. It
 * could do so by cancelling the thread, or with a signal handler that jumps, exits or forks. */
#ifndef HPCI_KERNEL_INTERRUPTIONS_H
#define HPCI_KERNEL_INTERRUPTIONS_H

#include <pthread.h>
#include <signal.h>

static inline int hpci_cancellation_defer(void)
{
    int state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
    return state;
}

static inline void hpci_cancellation_restore(const int *state)
{
    pthread_setcancelstate(*state, NULL);
}

/* A cancellation waits until the end of the enclosing block. */
#define HPCI_DEFER_CANCELLATION()                                                                  \
    __attribute__((cleanup(hpci_cancellation_restore), unused)) const int hpci_cancel_state =      \
        hpci_cancellation_defer()

struct hpci_interruptions {
    int cancel_state;
    sigset_t mask;
};

struct hpci_interruptions hpci_interruptions_defer(void);
void hpci_interruptions_restore(const struct hpci_interruptions *before);

/* A cancellation, and every signal but a fault, waits until the end of the enclosing block. */
#define HPCI_DEFER_INTERRUPTIONS()                                                                 \
    __attribute__((cleanup(hpci_interruptions_restore), unused))                                   \
    const struct hpci_interruptions hpci_before = hpci_interruptions_defer()

struct hpci_write_signals {
    struct hpci_interruptions before;
    sigset_t pending;
};

struct hpci_write_signals hpci_write_signals_block(void);
void hpci_write_signals_discard(const struct hpci_write_signals *signals);

/* For output that the program did not ask for. Until the end of the enclosing block, a write to a
 * broken pipe or past the limit on file size only fails, and the thread is not cancelled. */
#define HPCI_DISCARD_WRITE_SIGNALS()                                                               \
    __attribute__((cleanup(hpci_write_signals_discard), unused))                                   \
    const struct hpci_write_signals hpci_signals = hpci_write_signals_block()

#endif
