/* Rows by event: each thread's intervals end when it has had a period of one event. */
#ifndef HPCI_COUNT_PERIODS_H
#define HPCI_COUNT_PERIODS_H

#include "count/intervals.h"

struct hpci_period {
    size_t part;
    uint64_t end;    /* CLOCK_MONOTONIC */
    uint64_t missed; /* further periods in this one, whose ends were lost */
    bool last;       /* it is cut short, by the end of its thread or of the span */
};

struct hpci_period_sink {
    /* During this call the period is the set's last interval, to be evaluated for its part. */
    int (*put)(void *context, const struct hpci_period *period);
    bool (*is_full)(void *context);
    void *context;
};

/* Call it just after the set's start. */
void hpci_periods_begin(hpc_counters *set);

/* Hands over the periods that have ended while the sink has room, and the last one of each thread
 * that has ended. */
int hpci_periods_drain(hpc_counters *set, const struct hpci_period_sink *sink);

/* Stops the set, and hands over all that remains. */
int hpci_periods_stop(hpc_counters *set, const struct hpci_period_sink *sink);

#endif
