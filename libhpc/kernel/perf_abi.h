/* What <linux/perf_event.h> has gained since Linux 4.18, by position, so that a library built with
 * old headers still uses it on a newer kernel. */
#ifndef HPCI_KERNEL_PERF_ABI_H
#define HPCI_KERNEL_PERF_ABI_H

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum {
    HPCI_CAP_USER_TIME_SHORT = 1 << 5, /* in the control page's capabilities; 5.9 */
    HPCI_MISC_MMAP_BUILD_ID = 1 << 14, /* 5.12 */
    HPCI_FORMAT_LOST = 1 << 4,         /* 6.0 */
};

/* The control page's time_cycles and time_mask, as indices of its 64-bit words. */
enum {
    HPCI_PAGE_TIME_CYCLES = offsetof(struct perf_event_mmap_page, size) / 8 + 1,
    HPCI_PAGE_TIME_MASK,
};

/* An attr's one-bit flags fill the word after read_format. */
#define HPCI_ATTR_FLAGS_AT (offsetof(struct perf_event_attr, read_format) + 8)
#define HPCI_ATTR_BUILD_ID (UINT64_C(1) << 34)

static inline uint64_t hpci_attr_flags(const struct perf_event_attr *attr)
{
    uint64_t flags;
    memcpy(&flags, (const char *)attr + HPCI_ATTR_FLAGS_AT, sizeof flags);
    return flags;
}

static inline bool hpci_attr_has_build_id(const struct perf_event_attr *attr)
{
    return hpci_attr_flags(attr) & HPCI_ATTR_BUILD_ID;
}

static inline void hpci_attr_set_build_id(struct perf_event_attr *attr, bool wanted)
{
    uint64_t flags = hpci_attr_flags(attr) & ~HPCI_ATTR_BUILD_ID;
    flags |= wanted ? HPCI_ATTR_BUILD_ID : 0;
    memcpy((char *)attr + HPCI_ATTR_FLAGS_AT, &flags, sizeof flags);
}

#endif
