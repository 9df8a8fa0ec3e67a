#ifndef HPC_EVENTS_H
#define HPC_EVENTS_H

#include <hpc/common.h>

#endif
