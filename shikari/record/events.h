/* The source that samples on time or on an event. */
#ifndef SHIKARI_RECORD_EVENTS_H
#define SHIKARI_RECORD_EVENTS_H

#include "shikari/record/source.h"

extern const struct source events_source;

#endif
