#ifndef HPC_COLLECTOR_H
#define HPC_COLLECTOR_H

#include <hpc/common.h>

#endif
