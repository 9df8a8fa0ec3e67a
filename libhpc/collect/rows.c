#include "collect/rows.h"

#include "base/clock.h"

double hpci_rows_time(const struct hpci_rows *rows, uint64_t ns)
{
    return rows->origin && ns > rows->origin ? (double)(ns - rows->origin) / HPCI_SECOND : 0;
}

static int put_row(struct hpci_rows *rows, size_t part, uint64_t end, struct hpc_row row)
{
    row.time = hpci_rows_time(rows, end);
    row.seconds = hpci_counters_evaluate_interval(rows->set, part, rows->values);
    row.part = hpc_counters_part(rows->set, part);
    row.values = rows->values;
    return hpci_queue_put(&rows->queue, &row);
}

int hpci_rows_put_interval(struct hpci_rows *rows, struct hpc_row row)
{
    uint64_t end = hpci_counters_read_at(rows->set);
    size_t parts = hpci_counters_parts(rows->set);
    if (parts == 0)
        return put_row(rows, HPCI_NO_PART, end, row);
    int status = 0;
    for (size_t part = 0; part < parts && status == 0; part++)
        if (hpci_counters_part_is_present(rows->set, part))
            status = put_row(rows, part, end, row);
    return status;
}

struct destination {
    struct hpci_rows *rows;
    struct hpc_collector_stats *stats;
};

static int put_period(void *context, const struct hpci_period *period)
{
    const struct destination *to = context;
    uint32_t missed = period->missed < UINT32_MAX ? (uint32_t)period->missed : UINT32_MAX;
    to->stats->due += period->missed + !period->last;
    to->stats->missed += period->missed;
    return put_row(to->rows, period->part, period->end,
                   (struct hpc_row){.missed = missed, .ends_span = period->last});
}

static bool is_full(void *context)
{
    const struct destination *to = context;
    return hpci_queue_is_full(&to->rows->queue);
}

int hpci_rows_drain_periods(struct hpci_rows *rows, struct hpc_collector_stats *stats)
{
    struct destination to = {rows, stats};
    return hpci_periods_drain(rows->set, &(struct hpci_period_sink){put_period, is_full, &to});
}

int hpci_rows_stop_periods(struct hpci_rows *rows, struct hpc_collector_stats *stats)
{
    struct destination to = {rows, stats};
    return hpci_periods_stop(rows->set, &(struct hpci_period_sink){put_period, is_full, &to});
}
