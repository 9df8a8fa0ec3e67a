/* Small files of sysfs and procfs that describe the machine. Paths are absolute printf formats.
 * Failures are a negative errno and leave the last error alone: most of these files are optional.
 */
#ifndef HPCI_KERNEL_SYSFS_H
#define HPCI_KERNEL_SYSFS_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

#define HPCI_PMU_DIR "/sys/bus/event_source/devices"
#define HPCI_CPU_DIR "/sys/devices/system/cpu"

/* For tests: look for every path under a stand-in tree. NULL is the real one. Not copied. */
void hpci_sysfs_set_root(const char *root);

/* hpci_sysfs_read() for callers that are variadic themselves. */
int hpci_sysfs_vread(char *text, size_t size, const char *path, va_list arguments)
    __attribute__((format(printf, 3, 0)));

/* Reads the file's first size - 1 bytes, less trailing white space, and returns their length. */
int hpci_sysfs_read(char *text, size_t size, const char *path, ...)
    __attribute__((format(printf, 3, 4)));

/* The file's number, in decimal or with 0x, or `fallback`. */
long long hpci_sysfs_number(long long fallback, const char *path, ...)
    __attribute__((format(printf, 2, 3)));

/* Returns 0 if the path exists. */
int hpci_sysfs_probe(const char *path, ...) __attribute__((format(printf, 1, 2)));

/* The value on the line "key: value" of such a text as /proc/cpuinfo, or "". */
const char *hpci_sysfs_field(const char *text, const char *key, char *value, size_t size);

struct hpci_names {
    char **items;
    size_t count;
    size_t capacity;
};

/* A directory's entries in natural order (imc_2 before imc_10). Empty on failure. */
int hpci_sysfs_list(struct hpci_names *names, const char *path, ...)
    __attribute__((format(printf, 2, 3)));
/* The entry that is `name` in any letter case, or NULL. */
const char *hpci_names_find(const struct hpci_names *names, const char *name);
void hpci_names_free(struct hpci_names *names);

#endif
