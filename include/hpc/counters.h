#ifndef HPC_COUNTERS_H
#define HPC_COUNTERS_H

#include <hpc/common.h>

#endif
