/* Writes registers and their fields: for people with the CPUs that agree on one line, and for
 * programs with a row for each CPU. */
#ifndef MONSTER_REGISTERS_SHOW_H
#define MONSTER_REGISTERS_SHOW_H

#include "monster/output/stream.h"
#include "monster/registers/readings.h"

/* It reorders the readings. */
void registers_show(struct stream *stream, enum format format, struct readings *readings);

#endif
