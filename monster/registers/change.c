#include "monster/registers/change.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <hpc/common.h>
#include <inttypes.h>
#include <string.h>
#include <sys/file.h>

#include "base/file.h"
#include "base/text.h"
#include "cli/exit.h"
#include "monster/registers/cpus.h"
#include "monster/registers/x86.h"

struct setting {
    const char *name; /* a shell pattern */
    bool is_on;
};

typedef HPCI_ARRAY(struct setting) setting_list;

static int parse_settings(char *text, setting_list *settings)
{
    for (char *item; (item = strsep(&text, ","));) {
        char *equals = strchr(item, '=');
        const char *value = equals ? hpci_trim(equals + 1) : "";

        if (strcmp(value, "0") != 0 && strcmp(value, "1") != 0)
            return hpci_fail(
                EINVAL, "--set takes FIELD=0 or FIELD=1, such as turbo-disable=1, not '%s'", item);
        *equals = '\0';
        or_die(HPCI_PUSH(settings, (struct setting){hpci_trim(item), *value == '1'}));
    }
    return 0;
}

/* One lock for the machine, because CPUs of one core or package share some registers. It is on the
 * device, which only root can open, and lasts until the last process that has it ends. */
static int take_lock(struct changes *changes)
{
    cli_id_list online = {0};
    const int status = cpus_choose(NULL, &online);

    if (status >= 0)
        changes->lock = x86_open_msrs(online.items[0], O_RDONLY);
    HPCI_ARRAY_FREE(&online);
    if (status < 0 || changes->lock < 0)
        return status < 0 ? status : 0; /* without the device, no old value can be read either */
    if (flock(changes->lock, LOCK_EX | LOCK_NB) == 0)
        return 0;
    return errno == EWOULDBLOCK
               ? hpci_fail(EBUSY, "another `monster registers --set` is running; wait for its end, "
                                  "or give one run all the fields")
               : hpci_fail_errno("cannot lock /dev/cpu/N/msr");
}

static bool names(const struct setting *setting, const struct register_field *field)
{
    return fnmatch(setting->name, field->name, FNM_CASEFOLD) == 0;
}

/* Every CPU must have a switch that the setting names, or the run would be set only in part. */
static int check_on_cpu(const struct readings *readings, const struct setting *setting, int cpu)
{
    struct hpci_buffer known = {0};
    const struct reading *absent = NULL;
    bool is_found = false;
    int status = 0;

    HPCI_EACH(reading, &readings->all) {
        const struct register_field *field = reading->definition->fields;

        for (; reading->cpu == cpu && field->name; field++) {
            if (field->kind != FIELD_SWITCH)
                continue;
            hpci_buffer_printf(&known, "%s%s", known.size ? ", " : "", field->name);
            is_found |= names(setting, field);
            absent = names(setting, field) && reading->cause ? reading : absent;
        }
    }
    if (absent)
        status =
            hpci_fail(ENODATA, "cannot read %s of CPU %d: %s", absent->name, cpu, absent->cause);
    else if (!is_found)
        status = hpci_fail(EINVAL, "CPU %d has no field '%s' that can be set; it has %s", cpu,
                           setting->name, known.size ? known.data : "none that monster knows");
    hpci_buffer_free(&known);
    return status;
}

/* A later setting wins over an earlier one. */
static uint64_t wanted_value(const struct reading *reading, const setting_list *settings)
{
    uint64_t value = reading->value;

    HPCI_EACH(setting, settings)
        for (const struct register_field *field = reading->definition->fields; field->name; field++)
            if (field->kind == FIELD_SWITCH && names(setting, field))
                value = setting->is_on ? value | field->mask : value & ~field->mask;
    return value;
}

static int plan(struct changes *changes, const setting_list *settings, const cli_id_list *cpus)
{
    int status = take_lock(changes);

    if (status < 0)
        return status;
    /* All are read before any is written: a write also shows on the CPUs that share the register.
     */
    readings_take(&changes->readings, cpus);
    HPCI_EACH(setting, settings)
        HPCI_EACH(cpu, cpus)
            if ((status = check_on_cpu(&changes->readings, setting, *cpu)) < 0)
                return status;
    if (changes->lock < 0)
        return readings_explain_msr(changes->lock);
    HPCI_EACH(reading, &changes->readings.all) {
        const uint64_t mask = reading->value ^ wanted_value(reading, settings);

        if (mask)
            or_die(HPCI_PUSH(&changes->all, (struct change){reading, mask}));
    }
    return 0;
}

int changes_plan(struct changes *changes, const char *settings, const cli_id_list *cpus)
{
    char *text = must(strdup(settings));
    setting_list parsed = {0};
    int status = parse_settings(text, &parsed);

    if (status == 0)
        status = plan(changes, &parsed, cpus);
    HPCI_ARRAY_FREE(&parsed);
    free(text);
    return status;
}

/* Only the change's bits are taken from `wanted`, for the kernel may have changed others since. */
static int write_bits(const struct change *change, uint64_t wanted)
{
    const int cpu = change->old->cpu;
    const uint32_t number = change->old->number;
    uint64_t value;
    int status = x86_read_msr(cpu, number, &value);

    if (status == 0 && (value ^ wanted) & change->mask) {
        status = x86_write_msr(cpu, number, (value & ~change->mask) | (wanted & change->mask));
        if (status == -EPERM)
            return hpci_fail(EPERM, "the kernel forbids writes to MSRs; turn off its lockdown, "
                                    "which Secure Boot starts, or msr.allow_writes=off");
        if (status == 0)
            status = x86_read_msr(cpu, number, &value);
    }
    if (status < 0)
        return readings_explain_msr(status);
    if ((value ^ wanted) & change->mask)
        return hpci_fail(EIO, "the write had no effect; the firmware or the hypervisor may have "
                              "locked the register");
    return 0;
}

int changes_apply(const struct changes *changes)
{
    HPCI_EACH(change, &changes->all) {
        const int status = write_bits(change, ~change->old->value);

        if (status < 0)
            return hpci_fail_context(status, "cannot change %s of CPU %d", change->old->name,
                                     change->old->cpu);
    }
    return 0;
}

bool changes_restore(const struct changes *changes)
{
    bool is_restored = true;

    HPCI_EACH(change, &changes->all) {
        const struct reading *old = change->old;

        if (write_bits(change, old->value) == 0)
            continue;
        is_restored = false;
        say("cannot put back %s of CPU %d (MSR %#" PRIx32 "), which was 0x%" PRIx64 ": %s",
            old->name, old->cpu, old->number, old->value, hpc_last_error());
    }
    return is_restored;
}

void changes_free(struct changes *changes)
{
    hpci_close(&changes->lock);
    HPCI_ARRAY_FREE(&changes->all);
    readings_free(&changes->readings);
}
