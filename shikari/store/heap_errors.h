/* The names in a recording of the preset heap-check. The stack of an error has several parts, each
 * under a frame that stands for no code; doc/formats/recording-format.md gives their order. */
#ifndef SHIKARI_STORE_HEAP_ERRORS_H
#define SHIKARI_STORE_HEAP_ERRORS_H

#define PRESET_HEAP_CHECK "heap-check"
#define WEIGHT_ERRORS "errors"

#define DETAIL_ERROR "error"
#define DETAIL_BLOCK_SIZE "size"
#define DETAIL_OFFSET "offset"

#define FRAME_NAME_ALLOCATED "[allocated]"
#define FRAME_NAME_FREED "[freed]"
#define FRAME_NAME_FOUND "[found" /* the start of several, such as "[found at exit]" */

#endif
