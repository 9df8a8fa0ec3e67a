#include "monster/registers/cpus.h"

#include <hpc/target.h>
#include <string.h>

#include "base/file.h"
#include "base/text.h"

enum {
    LIST_LIMIT = 1 << 16
};

bool cpus_include(const char *list, int cpu)
{
    for (char *end;; list = end + 1) {
        const long first = strtol(list, &end, 10);

        if (end == list)
            return false;
        end += strspn(end, " \t");

        const long last = *end == '-' ? strtol(end + 1, &end, 10) : first;

        if (first <= cpu && cpu <= last)
            return true;
        if (!(end = strchr(end, ',')))
            return false;
    }
}

/* The library knows what is wrong with a list, and says it as it does for every other -C. */
static int check(const char *list)
{
    hpc_target *target =
        hpc_target_open(&(struct hpc_target_opts){sizeof(struct hpc_target_opts), .cpus = list});

    if (!target)
        return -errno;
    hpc_target_close(target);
    return 0;
}

int cpus_choose(const char *list, cli_id_list *cpus)
{
    const bool is_all = !list || hpci_same_name(list, "all");
    struct hpci_buffer online = {0};
    int status = is_all ? 0 : check(list);

    if (status == 0)
        status = hpci_read_file("/sys/devices/system/cpu/online", LIST_LIMIT, &online);
    for (int cpu = 0; status >= 0 && cpu < CPUS_MAX; cpu++)
        if (cpus_include(hpci_buffer_string(&online), cpu) && (is_all || cpus_include(list, cpu)))
            status = HPCI_PUSH(cpus, cpu);
    hpci_buffer_free(&online);
    return status >= 0 && !cpus->count ? hpci_fail(ENODEV, "none of the CPUs is online") : status;
}

void cpus_format(struct hpci_buffer *out, const cli_id_list *cpus)
{
    for (size_t first = 0, last; first < cpus->count; first = last + 1) {
        for (last = first;
             last + 1 < cpus->count && cpus->items[last + 1] == cpus->items[last] + 1;)
            last++;
        hpci_buffer_printf(out, "%s%d", first ? "," : "", cpus->items[first]);
        if (last > first)
            hpci_buffer_printf(out, "-%d", cpus->items[last]);
    }
}
