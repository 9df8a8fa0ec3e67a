#ifndef HPC_LISTENER_H
#define HPC_LISTENER_H

#include <hpc/common.h>

#endif
