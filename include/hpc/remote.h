#ifndef HPC_REMOTE_H
#define HPC_REMOTE_H

#include <hpc/common.h>

#endif
