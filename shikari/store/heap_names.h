/* The weights and details of the preset `allocations` that readers know by name. */
#ifndef SHIKARI_STORE_HEAP_NAMES_H
#define SHIKARI_STORE_HEAP_NAMES_H

#define WEIGHT_BYTES "bytes"
#define WEIGHT_ALLOCATIONS "allocations"
#define WEIGHT_PEAK_BYTES "peak-bytes"
#define WEIGHT_PEAK_BLOCKS "peak-blocks"
#define WEIGHT_LIVE_BYTES "live-bytes"
#define WEIGHT_LIVE_BLOCKS "live-blocks"
#define WEIGHT_LEAKED_BYTES "leaked-bytes"
#define WEIGHT_LEAKED_BLOCKS "leaked-blocks"

#define DETAIL_LEAK "leak"         /* "direct" or "indirect"; the first release has none */
#define DETAIL_CONTENTS "contents" /* a leaked block's first bytes, as text and in hexadecimal */

#endif
