#ifndef HPC_SAMPLER_H
#define HPC_SAMPLER_H

#include <hpc/common.h>

#endif
