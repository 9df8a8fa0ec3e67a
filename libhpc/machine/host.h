/* The processor and its PMUs, each read when first asked for and kept for one piece of work.
 * A zeroed host knows nothing yet. What cannot be read counts as not there. */
#ifndef HPCI_MACHINE_HOST_H
#define HPCI_MACHINE_HOST_H

#include "base/array.h"
#include "kernel/cpulist.h"
#include "kernel/sysfs.h"
#include "machine/identity.h"

enum hpci_pmu_kind {
    HPCI_PMU_SOFTWARE, /* also tracepoints and breakpoints: never multiplexed, joins any group */
    HPCI_PMU_CORE,     /* a CPU's own counters */
    HPCI_PMU_UNCORE,   /* has a cpumask: machine-wide; open with pid -1 on each of `cpus` */
    HPCI_PMU_OTHER,    /* per task or CPU, but not the core's counters: msr, ibs_op */
};

enum {
    HPCI_PMU_NAME_SIZE = 64
};

struct hpci_pmu {
    char name[HPCI_PMU_NAME_SIZE];
    bool loaded; /* the rest is set; see hpci_host_load() */
    uint32_t type;
    enum hpci_pmu_kind kind;
    struct hpci_cpulist cpus; /* its `cpumask` or `cpus` */
    int core_type;            /* its place among several core PMUs; otherwise -1 */
    struct hpci_names events; /* without the .scale and .unit files */
    struct hpci_names formats;
};

struct hpci_pmus {
    struct hpci_pmu *items;
    size_t count;
    size_t capacity;
};

enum {
    HPCI_MAX_CORE_TYPES = 8
};

struct hpci_cores {
    struct hpci_pmu *items[HPCI_MAX_CORE_TYPES]; /* loaded, in order of their first CPU */
    size_t count;
};

/* The simulator's processor, as shortcut files test it. */
#define HPCI_SIMULATED_ID "simulated"

/* A host whose processor is the simulator's. */
#define HPCI_SIMULATED_HOST                                                                        \
    ((struct hpci_host){.simulated = true, .identified = true, .identity.id = HPCI_SIMULATED_ID})

struct hpci_host {
    bool simulated;
    bool identified;
    struct hpci_identity identity;
    bool listed;
    struct hpci_pmus pmus;
    bool cores_found;
    struct hpci_cores cores;
};

const struct hpci_identity *hpci_host_identity(struct hpci_host *host);

/* Every PMU, by name alone until it is loaded. */
struct hpci_pmus *hpci_host_pmus(struct hpci_host *host);
const struct hpci_pmu *hpci_host_load(struct hpci_host *host, struct hpci_pmu *pmu);

/* The core PMUs that have a CPU online: none in most virtual machines, several on a hybrid. */
const struct hpci_cores *hpci_host_cores(struct hpci_host *host);

/* Whether sysfs is there to be asked, and shows no core PMU. */
bool hpci_host_lacks_counters(struct hpci_host *host);

/* Whether `name` stands for this PMU: it is the PMU's name, or that of the family of which the PMU
 * is an instance (uncore_imc or imc for uncore_imc_3), or a glob. */
bool hpci_pmu_is_called(const struct hpci_pmu *pmu, const char *name);

void hpci_host_free(struct hpci_host *host);

#endif
