#include "event/breakpoint.h"

#include "base/number.h"
#include "base/text.h"
#include "event/encodings.h"
#include "event/spelling.h"

#include <linux/hw_breakpoint.h>
#include <stdio.h>
#include <string.h>

/* The one length that an execute breakpoint may have. */
#ifdef __x86_64__
#define INSTRUCTION_LENGTH sizeof(long)
#else
#define INSTRUCTION_LENGTH HW_BREAKPOINT_LEN_4
#endif

static uint32_t parse_access(const char *letters)
{
    if (hpci_same_name(letters, "x"))
        return HW_BREAKPOINT_X;
    if (hpci_same_name(letters, "r"))
        return HW_BREAKPOINT_R;
    if (hpci_same_name(letters, "w"))
        return HW_BREAKPOINT_W;
    return hpci_same_name(letters, "rw") || hpci_same_name(letters, "wr") ? HW_BREAKPOINT_RW : 0;
}

int hpci_breakpoint_resolve(struct hpci_event *event, const char *head)
{
    char text[HPCI_SPELLING_SIZE];
    uint64_t address = 0;

    if (!hpci_name_starts_with(head, "mem:"))
        return HPCI_NOT_MINE;
    snprintf(text, sizeof text, "%s", head + strlen("mem:"));
    char *access = text;
    char *length_text = strsep(&access, ":");
    const char *const address_text = strsep(&length_text, "/");
    const uint32_t type = access ? parse_access(access) : HW_BREAKPOINT_RW;
    uint64_t length = type == HW_BREAKPOINT_X ? INSTRUCTION_LENGTH : HW_BREAKPOINT_LEN_4;
    if (!type || hpci_parse_u64(address_text, &address) < 0 ||
        (length_text && hpci_parse_u64(length_text, &length) < 0))
        return hpci_fail(EINVAL, "a breakpoint is mem:ADDRESS[/LENGTH][:r|w|rw|x], such as "
                                 "mem:0x401000:x");
    struct hpci_encoding *const encoding =
        hpci_event_add_encoding(event, NULL, PERF_TYPE_BREAKPOINT, 0);
    if (!encoding)
        return -ENOMEM;
    encoding->attr.bp_type = type;
    encoding->attr.bp_addr = address;
    encoding->attr.bp_len = length;
    return 0;
}
