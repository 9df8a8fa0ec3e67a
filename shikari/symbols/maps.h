/* A live process's mappings, all at once, so that each can be seen beside its neighbours. */
#ifndef SHIKARI_SYMBOLS_MAPS_H
#define SHIKARI_SYMBOLS_MAPS_H

#include "base/array.h"
#include "base/buffer.h"
#include "base/maps_line.h"

struct maps {
    struct hpci_buffer text;
    HPCI_ARRAY(struct hpci_maps_line) lines;
    int error; /* 0, or the negative errno of reading them */
};

/* It has no lines if the process cannot be read. */
struct maps maps_read(int id);
void maps_free(struct maps *maps);

/* Whether a line carries on the file of the one before it. */
bool maps_continue_file(const struct maps *maps, size_t at);
size_t maps_last_of_file(const struct maps *maps, size_t at);

#endif
