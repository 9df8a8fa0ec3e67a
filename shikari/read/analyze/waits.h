/* What reading a recording of waits takes beyond the usual. */
#ifndef SHIKARI_READ_ANALYZE_WAITS_H
#define SHIKARI_READ_ANALYZE_WAITS_H

#include "shikari/read/analyze/mined.h"

bool is_recording_of_waits(const struct recording *recording);

/* Gives the earlier pieces of each long wait the waker that its last piece has. */
void waits_complete_wakers(struct recording *recording);

/* Ends each stack at the innermost function that is the program's own, since every wait ends in one
 * of a few system calls. */
void waits_charge_own_callers(struct mined *mined);

#endif
