/* A report for programs, as doc/reference/regions.md describes it. */
#ifndef HPCI_REGION_EXPORT_H
#define HPCI_REGION_EXPORT_H

#include "base/buffer.h"
#include "region/report.h"

void hpci_report_csv(const hpc_region_report *report, bool for_terminal, struct hpci_buffer *out);
void hpci_report_json(const hpc_region_report *report, struct hpci_buffer *out);

#endif
