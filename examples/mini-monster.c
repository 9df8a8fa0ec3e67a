/* A miniature monster: runs a command and prints its counts ten times a second, then the totals.
 *     cc mini-monster.c -o mini-monster $(pkg-config --cflags --libs libhpc)
 *     ./mini-monster task-clock,page-faults make */
#include <err.h>
#include <hpc/hpc.h>
#include <poll.h>

static void check(int succeeded)
{
    if (!succeeded)
        errx(125, "%s", hpc_last_error());
}

static void print_header(const hpc_counters *counters)
{
    printf("%8s", "time");
    for (size_t i = 0; i < hpc_counters_columns(counters); i++)
        printf(" %16s", hpc_counters_column(counters, i)->name);
    putchar('\n');
}

static void print_waiting_rows(hpc_collector *collector)
{
    const struct hpc_row *row;
    while (hpc_collector_next(collector, &row, 0) == 1) {
        printf("%8.3f", row->time);
        for (size_t i = 0; i < row->count; i++)
            printf(" %16.10g", row->values[i].value);
        putchar('\n');
    }
    fflush(stdout);
}

static void print_rows_until_the_end(hpc_collector *collector, hpc_target *target)
{
    struct pollfd ready[] = {{.fd = hpc_collector_fd(collector), .events = POLLIN},
                             {.fd = hpc_target_fd(target), .events = POLLIN}};
    while (hpc_target_wait(target, 0) == 0) {
        poll(ready, 2, -1);
        print_waiting_rows(collector);
    }
    check(hpc_collector_finish(collector) == 0);
    print_waiting_rows(collector);
}

int main(int argc, char **argv)
{
    if (argc < 3)
        errx(125, "usage: mini-monster EVENTS COMMAND [ARGUMENT...]");
    const struct hpc_target_opts command = {.size = sizeof command,
                                            .command = (const char *const *)argv + 2};
    hpc_target *target = hpc_target_open(&command);
    check(target != NULL);

    const struct hpc_counters_opts set = {.size = sizeof set, .target = target};
    const struct hpc_collector_opts rows = {.size = sizeof rows, .interval_ns = 100000000};
    hpc_collector *collector = hpc_collector_open(argv[1], &set, &rows);
    check(collector != NULL);

    print_header(hpc_collector_counters(collector));
    check(hpc_collector_start(collector, NULL) == 0);
    check(hpc_target_launch(target) == 0);
    print_rows_until_the_end(collector, target);
    putchar('\n');
    check(hpc_counters_print(hpc_collector_counters(collector), stdout) == 0);

    const struct hpc_exit *ended = hpc_target_exit(target);
    int status = ended ? ended->status : 125;
    hpc_collector_close(collector);
    hpc_target_close(target);
    return status;
}
