#include "monster/output/digits.h"

#include <math.h>

#include "base/clock.h"
#include "base/number.h"

static void add_digits(struct hpci_buffer *out, uint64_t value, size_t at_least)
{
    char digits[20];
    size_t count = 0;

    for (; value > 0 || count < at_least; value /= 10)
        digits[sizeof digits - ++count] = (char)('0' + value % 10);
    hpci_buffer_add(out, digits + sizeof digits - count, count);
}

void digits_seconds(struct hpci_buffer *out, uint64_t ns)
{
    add_digits(out, ns / HPCI_SECOND, 1);
    hpci_buffer_char(out, '.');
    add_digits(out, ns % HPCI_SECOND, 9);
}

void digits_value(struct hpci_buffer *out, double value)
{
    if (value >= 0 && value < 1e18 && (double)(uint64_t)value == value)
        add_digits(out, (uint64_t)value, 1);
    else
        hpci_buffer_text(out, hpci_format_exact(value).text);
}

double digits_round_coverage(float coverage)
{
    return coverage >= 1 ? 1 : fmin(round(coverage * 1e6), 999999) / 1e6;
}
