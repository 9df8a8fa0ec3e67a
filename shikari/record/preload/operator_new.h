/* The C++ library's operator new calls malloc, so it needs no stand-in, only leaving out. */
#ifndef SHIKARI_RECORD_PRELOAD_OPERATOR_NEW_H
#define SHIKARI_RECORD_PRELOAD_OPERATOR_NEW_H

#include <stdbool.h>
#include <stdint.h>

/* Call it once, at the start. It may allocate. */
void operator_new_find(void);

bool is_operator_new(uint64_t return_address);

#endif
