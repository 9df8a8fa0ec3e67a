#ifndef HPC_MACHINE_H
#define HPC_MACHINE_H

#include <hpc/common.h>

#endif
