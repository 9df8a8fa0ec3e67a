/* Adds places to a set, and opens and closes them in all its back ends. */
#ifndef HPCI_COUNT_PLACE_H
#define HPCI_COUNT_PLACE_H

#include "count/set.h"
#include "machine/explain.h"

/* Makes room for `count` words in each of the arrays. */
int hpci_words_reserve(hpc_counters *set, size_t count);

/* Adds a closed copy of `model`. NULL when out of memory. */
struct hpci_place *hpci_place_add(hpc_counters *set, const struct hpci_place *model);

/* Opens it, disabled. A failure is explained, and described in the set's refusal; a thread that has
 * gone gives -ESRCH. The place is then closed. */
int hpci_place_open(hpc_counters *set, struct hpci_place *place);
void hpci_place_enable(const hpc_counters *set, const struct hpci_place *place, bool enable);

/* The place's words stay as they are. */
void hpci_place_close(hpc_counters *set, struct hpci_place *place);

/* Closes, opens and enables it. The present interval keeps what had been read before. */
int hpci_place_reopen(hpc_counters *set, struct hpci_place *place);

/* Closes and frees all places. */
void hpci_places_free(hpc_counters *set);

/* Whether the place also counts the threads and children that its thread starts. */
bool hpci_place_inherits(const hpc_counters *set, const struct hpci_place *place);

/* Describes an open of a kernel event at the place, but for the event itself. */
struct hpci_attempt hpci_place_attempt(const hpc_counters *set, const struct hpci_place *place);

#endif
