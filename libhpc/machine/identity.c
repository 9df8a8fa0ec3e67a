#include "machine/identity.h"

#include "base/array.h"
#include "base/number.h"
#include "base/scratch.h"
#include "base/text.h"
#include "kernel/sysfs.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

/* Enough of /proc/cpuinfo for its first CPU. */
enum {
    CPUINFO_SIZE = 4096
};

/* For display only: /proc/cpuinfo has no model name on Arm. */
static const struct {
    const char *id;
    const char *model;
} arm_models[] = {
    {"arm-41-d03", "Arm Cortex-A53"},
    {"arm-41-d05", "Arm Cortex-A55"},
    {"arm-41-d07", "Arm Cortex-A57"},
    {"arm-41-d08", "Arm Cortex-A72"},
    {"arm-41-d0b", "Arm Cortex-A76"},
    {"arm-41-d0c", "Arm Neoverse N1"},
    {"arm-41-d40", "Arm Neoverse V1"},
    {"arm-41-d49", "Arm Neoverse N2"},
    {"arm-41-d4f", "Arm Neoverse V2"},
    {"arm-41-d84", "Arm Neoverse V3"},
    {"arm-41-d8e", "Arm Neoverse N3"},
    {"arm-46", "Fujitsu"},
    {"arm-48", "HiSilicon"},
    {"arm-4e", "NVIDIA"},
    {"arm-51", "Qualcomm"},
    {"arm-61", "Apple"},
    {"arm-6d-d49", "Microsoft Cobalt 100"},
    {"arm-c0-ac[34]", "AmpereOne"},
    {"arm-c0", "Ampere"},
    {"arm", "Arm"},
};

bool hpci_identity_matches(const char *id, const char *pattern)
{
    char longer[128];

    snprintf(longer, sizeof longer, "%s-*", pattern);
    return fnmatch(pattern, id, FNM_CASEFOLD) == 0 || fnmatch(longer, id, FNM_CASEFOLD) == 0;
}

static unsigned number_field(const char *cpuinfo, const char *key)
{
    char value[32];

    return (unsigned)strtoul(hpci_sysfs_field(cpuinfo, key, value, sizeof value), NULL, 0);
}

static const char *short_vendor(const char *vendor)
{
    if (strcmp(vendor, "GenuineIntel") == 0)
        return "intel";
    if (strcmp(vendor, "AuthenticAMD") == 0)
        return "amd";
    return strcmp(vendor, "HygonGenuine") == 0 ? "hygon" : vendor;
}

static void identify_x86(struct hpci_identity *identity, const char *cpuinfo, const char *vendor)
{
    char megahertz[32];

    snprintf(identity->id, sizeof identity->id, "%s-%x-%02x-%x", short_vendor(vendor),
             number_field(cpuinfo, "cpu family"), number_field(cpuinfo, "model"),
             number_field(cpuinfo, "stepping"));
    hpci_sysfs_field(cpuinfo, "model name", identity->model, sizeof identity->model);
    hpci_sysfs_field(cpuinfo, "cpu MHz", megahertz, sizeof megahertz);
    const char *end = NULL;
    identity->current_hz = (uint64_t)(1e6 * hpci_strtod(megahertz, &end));
}

static void identify_arm(struct hpci_identity *identity, const char *cpuinfo)
{
    snprintf(identity->id, sizeof identity->id, "arm-%02x-%03x-r%up%u",
             number_field(cpuinfo, "CPU implementer"), number_field(cpuinfo, "CPU part"),
             number_field(cpuinfo, "CPU variant"), number_field(cpuinfo, "CPU revision"));
    for (size_t i = 0; i < HPCI_COUNT_OF(arm_models) && !identity->model[0]; i++)
        if (hpci_identity_matches(identity->id, arm_models[i].id))
            snprintf(identity->model, sizeof identity->model, "%s", arm_models[i].model);
}

/* Arm has no CPU flag for it, so ask the firmware. */
static bool firmware_is_virtual(void)
{
    char text[256];

    hpci_sysfs_read(text, sizeof text, "/sys/firmware/devicetree/base/compatible");
    if (strstr(text, "dummy-virt"))
        return true;
    hpci_sysfs_read(text, sizeof text, "/sys/class/dmi/id/sys_vendor");
    const bool on_ec2 = strstr(text, "Amazon EC2");
    if (strstr(text, "QEMU") || strstr(text, "VMware") || strstr(text, "Parallels"))
        return true;
    hpci_sysfs_read(text, sizeof text, "/sys/class/dmi/id/product_name");
    return strstr(text, "Virtual") || strstr(text, "KVM") || strstr(text, "Compute Engine") ||
           (on_ec2 && !strstr(text, "metal"));
}

void hpci_identity_read(struct hpci_identity *identity)
{
    HPCI_SCRATCH(char, cpuinfo, CPUINFO_SIZE);
    char vendor[16];

    *identity = (struct hpci_identity){.id = "unknown"};
    if (!cpuinfo)
        return;
    hpci_sysfs_read(cpuinfo, CPUINFO_SIZE, "/proc/cpuinfo");
    if (*hpci_sysfs_field(cpuinfo, "vendor_id", vendor, sizeof vendor)) {
        identify_x86(identity, cpuinfo, vendor);
        identity->is_virtual = strstr(cpuinfo, " hypervisor");
    } else if (strstr(cpuinfo, "CPU implementer")) {
        identify_arm(identity, cpuinfo);
        identity->is_virtual = firmware_is_virtual();
    }
}
