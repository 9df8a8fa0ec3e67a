/* Notices when code goes away. */
#ifndef SHIKARI_RECORD_PRELOAD_UNLOADS_H
#define SHIKARI_RECORD_PRELOAD_UNLOADS_H

#include <stdint.h>

#include "shikari/record/preload/host.h"

/* Rises with each dlclose: whatever was learnt about an address may no longer hold. */
extern HIDDEN _Atomic uint64_t unload_count;

/* If set, it is called inside a channel bracket before each dlclose. */
extern HIDDEN void (*before_unload)(void);

#endif
