#ifndef HPC_REGION_H
#define HPC_REGION_H

#include <hpc/common.h>

#endif
