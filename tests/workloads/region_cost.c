/* Prints the instructions that an empty region costs, and then how many of them its parent still
 * shows once the tare is off. The loop's own few are included in both. */
#include <err.h>
#include <hpc/hpc.h>

enum {
    PAIRS = 1000
};

static void run_pairs(void)
{
    for (int i = 0; i < PAIRS; i++) {
        hpc_region_begin("kernel");
        hpc_region_end("kernel");
    }
}

int main(void)
{
    const struct hpc_region_opts opts = {.size = sizeof opts,
                                         .what = "instructions",
                                         .flags = HPC_REGION_NO_EXIT_REPORT | HPC_REGION_TARE};
    hpc_counters *counters = hpc_counters_open("instructions", NULL);
    if (!counters || hpc_region_configure(&opts) < 0)
        errx(1, "%s", hpc_last_error());
    hpc_region_begin("parent");
    run_pairs();
    hpc_region_end("parent");

    struct hpc_value cost;
    hpc_counters_start(counters);
    run_pairs();
    hpc_counters_stop(counters);
    hpc_counters_read(counters, &cost, 1);
    hpc_counters_close(counters);

    hpc_region_report *report = hpc_region_report_take();
    if (!report)
        errx(1, "%s", hpc_last_error());
    printf("%.0f %.1f\n", cost.value / PAIRS,
           hpc_region_report_row(report, 0)->inclusive[1].value / PAIRS);
    hpc_region_report_free(report);
    return 0;
}
