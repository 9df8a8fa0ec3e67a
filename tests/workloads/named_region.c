/* named_region NAME table|csv|json: runs one empty region, and prints its report to stdout. */
#include <err.h>
#include <hpc/hpc.h>
#include <string.h>

int main(int argc, char **argv)
{
    const struct hpc_region_opts opts = {
        .size = sizeof opts, .what = "user-time", .flags = HPC_REGION_NO_EXIT_REPORT};
    if (argc != 3)
        errx(2, "usage: named_region NAME table|csv|json");
    if (hpc_region_configure(&opts) < 0)
        errx(1, "%s", hpc_last_error());
    hpc_region_begin(argv[1]);
    hpc_region_end(argv[1]);

    const enum hpc_region_format format = strcmp(argv[2], "csv") == 0    ? HPC_REGION_CSV
                                          : strcmp(argv[2], "json") == 0 ? HPC_REGION_JSON
                                                                         : HPC_REGION_TABLE;
    hpc_region_report *report = hpc_region_report_take();
    if (!report || hpc_region_report_print(report, stdout, format) < 0)
        errx(1, "%s", hpc_last_error());
    hpc_region_report_free(report);
    return 0;
}
