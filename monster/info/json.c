#include "base/json.h"
#include "monster/info/info.h"
#include "monster/info/listing.h"

#include <math.h>

static const char *const pmu_kinds[] = {
    [HPC_PMU_CORE] = "core",     [HPC_PMU_MEMORY] = "memory",     [HPC_PMU_POWER] = "power",
    [HPC_PMU_UNCORE] = "uncore", [HPC_PMU_SOFTWARE] = "software", [HPC_PMU_OTHER] = "other",
};

/* What the machine does not tell is null. */
static void write_known(struct hpci_buffer *out, const char *key, uint64_t value)
{
    if (value)
        hpci_json_unsigned(out, key, value);
    else
        hpci_json_string(out, key, NULL);
}

static void write_cpus(struct hpci_buffer *out, const struct hpc_machine *machine)
{
    hpci_json_array(out, "cpus");
    for (size_t i = 0; i < machine->cpu_count; i++) {
        const struct hpc_cpu *const cpu = machine->cpus[i];
        hpci_json_object(out, NULL);
        hpci_json_integer(out, "id", cpu->id);
        hpci_json_integer(out, "core", cpu->core);
        hpci_json_integer(out, "socket", cpu->socket);
        hpci_json_number(out, "node", cpu->node < 0 ? NAN : (double)cpu->node);
        write_known(out, "max_hz", cpu->max_hz);
        hpci_json_object_end(out);
    }
    hpci_json_array_end(out);
}

static void write_caches(struct hpci_buffer *out, const struct hpc_machine *machine)
{
    hpci_json_array(out, "caches");
    for (size_t i = 0; i < machine->cache_count; i++) {
        const struct hpc_cache *const cache = machine->caches[i];
        hpci_json_object(out, NULL);
        hpci_json_integer(out, "level", cache->level);
        hpci_json_string(out, "type", cache->type);
        write_known(out, "bytes", cache->bytes);
        write_known(out, "line_bytes", cache->line_bytes);
        write_known(out, "ways", cache->ways);
        hpci_json_integer(out, "instances", cache->instances);
        hpci_json_object_end(out);
    }
    hpci_json_array_end(out);
}

static void write_pmus(struct hpci_buffer *out, const struct hpc_machine *machine)
{
    hpci_json_array(out, "pmus");
    for (size_t i = 0; i < machine->pmu_count; i++) {
        const struct hpc_pmu *const pmu = machine->pmus[i];
        hpci_json_object(out, NULL);
        hpci_json_string(out, "name", pmu->name);
        hpci_json_string(out, "kind", pmu_kinds[pmu->kind]);
        hpci_json_string(out, "cpus", *pmu->cpus ? pmu->cpus : NULL);
        write_known(out, "counters", pmu->counters);
        hpci_json_number(out, "fixed_counters", pmu->counters ? (double)pmu->fixed_counters : NAN);
        hpci_json_object_end(out);
    }
    hpci_json_array_end(out);
}

static void write_abilities(struct hpci_buffer *out, const struct info *info)
{
    hpci_json_object(out, "can_measure");
    for (size_t i = 0; i < info->ability_count; i++) {
        hpci_json_object(out, info->abilities[i].key);
        hpci_json_bool(out, "available", !info->abilities[i].obstacle);
        hpci_json_string(out, "reason", info->abilities[i].obstacle);
        hpci_json_object_end(out);
    }
    hpci_json_object_end(out);
}

void info_write_json(struct hpci_buffer *out, const struct info *info)
{
    const struct hpc_machine *const machine = info->machine;

    hpci_json_object(out, NULL);
    hpci_json_string(out, "format", "monster-info");
    hpci_json_integer(out, "version", LISTING_JSON_VERSION);
    hpci_json_string(out, "model", machine->model);
    hpci_json_string(out, "id", machine->id);
    hpci_json_string(out, "architecture", machine->architecture);
    hpci_json_string(out, "kernel", machine->kernel);
    hpci_json_bool(out, "virtual", machine->is_virtual);
    hpci_json_integer(out, "sockets", machine->socket_count);
    hpci_json_integer(out, "cores", machine->core_count);
    write_known(out, "nodes", machine->node_count);
    write_known(out, "base_hz", machine->base_hz);
    write_known(out, "max_hz", machine->max_hz);
    write_known(out, "memory_bytes", machine->memory_bytes);
    write_cpus(out, machine);
    write_caches(out, machine);
    write_pmus(out, machine);
    hpci_json_object(out, "constants");
    for (size_t i = 0; i < machine->constant_count; i++)
        hpci_json_number(out, machine->constants[i]->name, machine->constants[i]->value);
    hpci_json_object_end(out);
    write_abilities(out, info);
    hpci_json_object_end(out);
    hpci_buffer_char(out, '\n');
}
