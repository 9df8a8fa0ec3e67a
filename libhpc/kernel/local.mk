libhpc_libcore_la_SOURCES += libhpc/kernel/sysfs.h libhpc/kernel/cpulist.h
