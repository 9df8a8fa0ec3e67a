/* libhpc: hardware performance counters for Linux. Include this header; link with
 * `pkg-config --cflags --libs libhpc`. */
#ifndef HPC_HPC_H
#define HPC_HPC_H

#include <hpc/collector.h>
#include <hpc/common.h>
#include <hpc/counters.h>
#include <hpc/events.h>
#include <hpc/formula.h>
#include <hpc/listener.h>
#include <hpc/machine.h>
#include <hpc/region.h>
#include <hpc/remote.h>
#include <hpc/sampler.h>
#include <hpc/target.h>

#endif
