#include "monster/output/csv.h"

#include "base/escape.h"
#include "base/value_flags.h"
#include "monster/output/digits.h"

void csv_write_header(struct hpci_buffer *out, const struct run *run, bool for_terminal)
{
    hpci_buffer_text(out, *run->split ? "time,seconds,label,part," : "time,seconds,label,");
    for (size_t i = 0; i < run->shown.count; i++) {
        hpci_escape_csv(out, run_shown(run, i)->name, for_terminal);
        hpci_buffer_char(out, ',');
    }
    hpci_buffer_text(out, "coverage,flags\n");
}

static void add_text(struct hpci_buffer *out, const char *text, bool for_terminal)
{
    if (*text)
        hpci_escape_csv(out, text, for_terminal);
    hpci_buffer_char(out, ',');
}

void csv_write_row(struct hpci_buffer *out, const struct run *run, const struct row *row,
                   bool for_terminal)
{
    float coverage = 1;
    uint32_t flags = 0;

    if (!row->values)
        return;
    digits_seconds(out, row->time_ns);
    hpci_buffer_char(out, ',');
    digits_seconds(out, row->length_ns);
    hpci_buffer_char(out, ',');
    add_text(out, row->label, for_terminal);
    if (*run->split)
        add_text(out, row->part, for_terminal);
    for (size_t i = 0; i < run->shown.count; i++) {
        const struct hpc_value *value = &row->values[run->shown.items[i]];

        digits_value(out, value->value);
        hpci_buffer_char(out, ',');
        coverage = value->coverage < coverage ? value->coverage : coverage;
        flags |= value->flags;
    }
    digits_value(out, digits_round_coverage(coverage));
    hpci_buffer_char(out, ',');
    hpci_value_flags_text(out, flags);
    hpci_buffer_char(out, '\n');
}
