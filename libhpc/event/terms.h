/* Encodes terms such as event=0xc0,umask=1 by a PMU's format/ and events/ files. */
#ifndef HPCI_EVENT_TERMS_H
#define HPCI_EVENT_TERMS_H

#include "event/spelling.h"

/* Whether the word is a raw code, rHEX. */
bool hpci_parse_raw(const char *word, uint64_t *config);

/* Adds the PMU's part to the event. Fails with -ENOENT if a term names an event that it lacks. */
int hpci_terms_encode(struct hpci_event *event, const struct hpci_pmu *pmu,
                      const struct hpci_terms *terms);

/* The unit of one of the PMU's events, made a base unit; *scale takes a count to it. */
void hpci_terms_read_unit(const struct hpci_pmu *pmu, const char *event, char unit[16],
                          double *scale);

/* Whether an Arm PMU says that it lacks this common event, which would open and read 0. */
bool hpci_terms_unimplemented(const struct hpci_pmu *pmu, uint64_t config);

#endif
