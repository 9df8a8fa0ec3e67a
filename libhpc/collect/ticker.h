/* The collector's thread, which ends rows at their deadlines. */
#ifndef HPCI_COLLECT_TICKER_H
#define HPCI_COLLECT_TICKER_H

#include "collect/state.h"

/* Starts the thread, unless there would be nothing for it to do. */
int hpci_ticker_start(hpc_collector *collector);

/* The functions below need the collector's lock. */

/* Counts the deadlines up to `now` as missed, and moves on to the next one. */
void hpci_ticker_skip(hpc_collector *collector, uint64_t now);

/* The deadlines missed since the last call, for the row that is ending. */
uint32_t hpci_ticker_take_missed(hpc_collector *collector);

/* Ends the stream. A negative status goes to the reader, with the last error. */
void hpci_ticker_end(hpc_collector *collector, int status);

#endif
