/* The online CPUs, and the caches that they share. */
#ifndef HPCI_MACHINE_TOPOLOGY_H
#define HPCI_MACHINE_TOPOLOGY_H

#include "base/array.h"

#include <hpc/machine.h>

struct hpci_topology {
    HPCI_ARRAY(struct hpc_cpu) cpus;
    HPCI_ARRAY(struct hpc_cache) caches;
    int socket_count;
    int core_count;
    int node_count;
};

/* Fills all but the caches. Free the topology whether or not these two succeed. */
int hpci_topology_read(struct hpci_topology *topology);
int hpci_topology_read_caches(struct hpci_topology *topology);
void hpci_topology_free(struct hpci_topology *topology);

#endif
