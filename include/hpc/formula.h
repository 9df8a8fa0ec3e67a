#ifndef HPC_FORMULA_H
#define HPC_FORMULA_H

#include <hpc/common.h>

#endif
