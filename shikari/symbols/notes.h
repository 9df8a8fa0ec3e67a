/* A recording's notes about missing names, which must stay true as debug files are given. */
#ifndef SHIKARI_SYMBOLS_NOTES_H
#define SHIKARI_SYMBOLS_NOTES_H

#include "shikari/store/recording.h"

/* Drops the notes on binaries that have since got what they lacked. Then, if most samples are in
 * stripped code, adds a note that says how to get names. Call it after naming. */
void notes_update(struct recording *recording);

#endif
