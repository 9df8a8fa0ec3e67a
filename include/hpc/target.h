#ifndef HPC_TARGET_H
#define HPC_TARGET_H

#include <hpc/common.h>

#endif
