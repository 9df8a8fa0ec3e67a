#include "shikari/read/analyze/share.h"

#include "base/number.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

int share_parse_change(const char *text, double *percent)
{
    const char *end;
    *percent = hpci_strtod(text, &end);
    bool is_number = end != text && isfinite(*percent) && *percent >= 0;
    end += strspn(end, " ");
    end += *end == '%';
    if (!is_number || end[strspn(end, " ")])
        return hpci_fail(EINVAL, "\"%s\" is not a percentage; write it like 0.5 or 2%%", text);
    return 0;
}

int share_parse(const char *text, double *percent)
{
    int error = share_parse_change(text, percent);
    if (!error && *percent > 100)
        return hpci_fail(EINVAL, "\"%s\" is more than the whole; give 0 to 100 percent", text);
    return error;
}

uint64_t share_of(uint64_t whole, double percent)
{
    double exact = (double)whole * percent / 100;
    uint64_t least = (uint64_t)exact;
    return least + ((double)least < exact);
}
