/* How a recording of waits holds locks and wakers: as ordinary details and an ordinary weight. */
#ifndef SHIKARI_STORE_WAITS_H
#define SHIKARI_STORE_WAITS_H

#define WAITS_EVENT "waits" /* the recording's FACT_EVENT */

#define DETAIL_LOCK "lock"
#define DETAIL_WAKER "waker"

/* The waker of a piece of a wait that went on. The last piece has the real one. */
#define STILL_WAITING "[still waiting]"

/* Blocked time again, in samples of their own whose stacks go on into the waker's. */
#define WEIGHT_WOKEN "woken"

#endif
