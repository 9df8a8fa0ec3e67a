/* A counter set as the collector sees it: a series of intervals, each ended by a reading. */
#ifndef HPCI_COUNT_INTERVALS_H
#define HPCI_COUNT_INTERVALS_H

#include "target/target.h"

#include <hpc/counters.h>

/* In the place of a part's index: all of the set. */
#define HPCI_NO_PART SIZE_MAX

/* Like hpc_counters_open, for a set that any thread may read. If `event` is not NULL, a thread's
 * row ends whenever it has had `period` more of that event: see periods.h. */
hpc_counters *hpci_counters_open_for_rows(const char *what, const struct hpc_counters_opts *opts,
                                          const char *event, uint64_t period);

/* Fails with EPERM in a forked child. */
int hpci_check_owner(const hpc_counters *set);
bool hpci_counters_forked(const hpc_counters *set);
bool hpci_counters_running(const hpc_counters *set);

/* Ends the interval of a running set, and begins the next. A stop ends one too. */
int hpci_counters_end_interval(hpc_counters *set);

/* The CLOCK_MONOTONIC time of the last start, or end of an interval. */
uint64_t hpci_counters_read_at(const hpc_counters *set);

size_t hpci_counters_parts(const hpc_counters *set);

/* Whether the part was there in the last interval. "other" is there only if it holds something. */
bool hpci_counters_part_is_present(const hpc_counters *set, size_t part);

/* Fills a value for each column from the last interval, and returns its length in seconds. */
double hpci_counters_evaluate_interval(hpc_counters *set, size_t part, struct hpc_value *values);

/* Whether the set must be polled every few milliseconds while it runs: for new threads, rings that
 * fill, processes that take their accounts with them, and CPUs that go offline. */
bool hpci_counters_needs_polling(const hpc_counters *set);
int hpci_counters_poll(hpc_counters *set);

/* Whether it must be polled between its spans too, until hpci_counters_finish_polling(). */
bool hpci_counters_polls_stopped(const hpc_counters *set);
int hpci_counters_poll_stopped(hpc_counters *set);
void hpci_counters_finish_polling(hpc_counters *set);

/* Adds a note for an event that opened but has never had a counter. */
void hpci_counters_note_starved(hpc_counters *set);

/* Points `cpus` at those that the set counts whole, and returns their number: 0 for tasks. */
size_t hpci_counters_cpus(const hpc_counters *set, const int **cpus);

/* Fills `tasks` with at most `limit` counted threads that have not ended, and returns how many. */
size_t hpci_counters_tasks(const hpc_counters *set, struct hpci_task *tasks, size_t limit);

#endif
