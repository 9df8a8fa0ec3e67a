#include "collect/rows.h"

#include "base/clock.h"
#include "count/evaluate.h"

double hpci_rows_time(const struct hpci_rows *rows, uint64_t ns)
{
    return rows->origin && ns > rows->origin ? (double)(ns - rows->origin) / HPCI_SECOND : 0;
}

int hpci_rows_put(struct hpci_rows *rows, size_t part, uint64_t end, struct hpc_row row)
{
    hpc_counters *set = rows->set;
    hpci_evaluate(set, set->lap, set->begin, part, rows->values, set->column_count);
    row.time = hpci_rows_time(rows, end);
    row.seconds = (double)set->lap[HPCI_CLOCK_WORD] / HPCI_SECOND;
    row.part = hpc_counters_part(set, part);
    row.values = rows->values;
    return hpci_queue_put(&rows->queue, &row);
}

bool hpci_rows_is_empty_rest(const hpc_counters *set, size_t part)
{
    if (!set->rest || set->rest->part != part || set->parts.items[part]->live_places > 1)
        return false;
    for (size_t word = set->rest->first_word; word < set->rest->end_word; word++)
        if (set->lap[word] != 0)
            return false;
    return true;
}

int hpci_rows_put_lap(struct hpci_rows *rows, struct hpc_row row)
{
    const hpc_counters *set = rows->set;
    uint64_t end = set->begin[HPCI_CLOCK_WORD];
    if (set->parts.count == 0)
        return hpci_rows_put(rows, HPCI_NO_PART, end, row);
    int status = 0;
    for (size_t index = 0; index < set->parts.count && status == 0; index++) {
        const struct hpci_set_part *part = set->parts.items[index];
        if ((part->live_places > 0 || part->ended_at_lap == set->laps) &&
            !hpci_rows_is_empty_rest(set, index))
            status = hpci_rows_put(rows, index, end, row);
    }
    return status;
}
