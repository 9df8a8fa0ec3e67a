/* encodings ROOT shortcuts|events NAME...: prints what each name would open on the machine whose
 * sysfs and procfs are under ROOT. Names that do not resolve there are left out. */
#include "event/resolve.h"
#include "formula/plan.h"

#include <stdio.h>
#include <string.h>

static void print_event(const char *name, const struct hpci_event *event, const char *formula)
{
    for (size_t i = 0; i < event->encoding_count; i++) {
        const struct hpci_encoding *const encoding = &event->encodings[i];
        printf("%s\t%s\t%s\t%u\t%llu\t%llu\t%d\t%s\n", name, event->name, encoding->pmu,
               encoding->attr.type, encoding->attr.config, encoding->attr.config1,
               (int)encoding->precision, formula ? formula : "");
    }
}

static void print_shortcut(const char *name)
{
    struct hpci_plan *const plan = hpci_plan_new(name, NULL);

    for (size_t i = 0; plan && plan->column_count == 1 && i < plan->event_count; i++)
        print_event(name, &plan->events[i], plan->columns->formula);
    hpci_plan_free(plan);
}

int main(int argc, char **argv)
{
    struct hpci_host host = {0};
    struct hpci_event event;

    if (argc < 3)
        return 2;
    hpci_sysfs_set_root(argv[1]);
    for (int i = 3; i < argc; i++) {
        if (strcmp(argv[2], "shortcuts") == 0) {
            print_shortcut(argv[i]);
        } else if (hpci_event_lookup(&event, &host, argv[i], "") == 0) {
            print_event(argv[i], &event, NULL);
            hpci_event_free(&event);
        }
    }
    hpci_host_free(&host);
    return 0;
}
