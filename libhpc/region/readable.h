/* A report for people. */
#ifndef HPCI_REGION_READABLE_H
#define HPCI_REGION_READABLE_H

#include "base/buffer.h"
#include "region/report.h"

int hpci_report_table(const hpc_region_report *report, struct hpci_buffer *out);

/* A line for each kind of mistake in each row; nothing if there is none. */
void hpci_report_misuse(const hpc_region_report *report, struct hpci_buffer *out);

#endif
