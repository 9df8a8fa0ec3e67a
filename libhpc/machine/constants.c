#include "machine/constants.h"

#include "base/number.h"
#include "base/text.h"
#include "machine/topology.h"

#include <string.h>
#include <unistd.h>
#ifdef __x86_64__
#include <cpuid.h>
#endif

struct shape {
    double cpus;
    double cores;
    double sockets;
};

static struct shape read_shape(void)
{
    struct hpci_topology topology;
    struct shape shape = {0};

    if (hpci_topology_read(&topology) == 0)
        shape =
            (struct shape){(double)topology.cpus.count, topology.core_count, topology.socket_count};
    hpci_topology_free(&topology);
    return shape;
}

static double count_cpus(struct hpci_host *host)
{
    (void)host;
    return read_shape().cpus;
}

static double count_cores(struct hpci_host *host)
{
    (void)host;
    return read_shape().cores;
}

static double count_sockets(struct hpci_host *host)
{
    (void)host;
    return read_shape().sockets;
}

static double cache_line_size(struct hpci_host *host)
{
    (void)host;
    const long long cpu = hpci_sysfs_number(0, HPCI_CPU_DIR "/online");
    const long long bytes =
        hpci_sysfs_number(0, HPCI_CPU_DIR "/cpu%lld/cache/index0/coherency_line_size", cpu);
    const long fallback = sysconf(_SC_LEVEL1_DCACHE_LINESIZE);

    return (double)(bytes > 0 ? bytes : fallback > 0 ? fallback : 0);
}

static double page_size(struct hpci_host *host)
{
    (void)host;
    return (double)sysconf(_SC_PAGESIZE);
}

/* Arm's issue width. Core types that differ have no one answer. */
static double slots_per_cycle(struct hpci_host *host)
{
    const struct hpci_cores *const cores = hpci_host_cores(host);
    long long slots = 0;

    for (size_t i = 0; i < cores->count; i++) {
        const long long own =
            hpci_sysfs_number(0, HPCI_PMU_DIR "/%s/caps/slots", cores->items[i]->name);
        if (i > 0 && own != slots)
            return 0;
        slots = own;
    }
    return (double)slots;
}

static double sve_bits(struct hpci_host *host)
{
    (void)host;
    return 8 * (double)hpci_sysfs_number(0, "/proc/sys/abi/sve_default_vector_length");
}

/* Intel's time-stamp counter runs at the rate in the model's name. Where the name has none, the
 * processor gives the rate as a multiple of its crystal's. */
static double tsc_hz(struct hpci_host *host)
{
    const struct hpci_identity *const identity = hpci_host_identity(host);
    const char *const rate = strstr(identity->model, "@ ");
    const char *end = NULL;

    if (!hpci_starts_with(identity->id, "intel-"))
        return 0;
    if (rate && hpci_name_ends_with(rate, "GHz"))
        return 1e6 * (double)(long)(1e3 * hpci_strtod(rate + 2, &end) + 0.5);
#ifdef __x86_64__
    unsigned divisor = 0, multiplier = 0, crystal_hz = 0, unused = 0;
    if (__get_cpuid(0x15, &divisor, &multiplier, &crystal_hz, &unused) && divisor)
        return (double)crystal_hz * multiplier / divisor;
#endif
    return 0;
}

const struct hpci_constant hpci_constants[] = {
    {"num-cpus", count_cpus},
    {"num-cores", count_cores},
    {"num-sockets", count_sockets},
    {"cache-line-size", cache_line_size},
    {"page-size", page_size},
    {"slots-per-cycle", slots_per_cycle},
    {"sve-bits", sve_bits},
    {"tsc-hz", tsc_hz},
    {NULL, NULL},
};
