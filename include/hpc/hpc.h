/* Hardware performance counters for Linux.
 *
 * This header includes all of libhpc's. Each of those has a man page:
 *
 *     hpc_counters(3)   count events around code, or in a target
 *     hpc_region(3)     measure named stretches of code, with no set-up
 *     hpc_remote(3)     start and stop the tool that is watching
 *     hpc_collector(3)  counts over time, as rows
 *     hpc_sampler(3)    where a program is when an event occurs
 *     hpc_target(3)     commands, processes, threads, CPUs and cgroups
 *     hpc_events(3)     search the events and shortcuts
 *     hpc_formula(3)    compute on values that were measured earlier
 *     hpc_machine(3)    the processor, and what this user may measure
 *     hpc_listener(3)   the tool's side of the remote hook
 *     hpc_common(3)     errors, values, and the rules of every call
 *
 * The guides are libhpc-counters(7), libhpc-regions(7), libhpc-control(7), libhpc-events(7),
 * libhpc-shortcuts(5) and libhpc-troubleshooting(7). */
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
