libhpc_libcore_la_SOURCES += libhpc/kernel/sysfs.h libhpc/kernel/cpulist.h
libhpc_libcore_la_SOURCES += libhpc/kernel/sysfs.c libhpc/kernel/cpulist.c
libhpc_libcore_la_SOURCES += libhpc/kernel/ring.c libhpc/kernel/ring.h
libhpc_libcore_la_SOURCES += libhpc/kernel/limits.c libhpc/kernel/limits.h
libhpc_libcore_la_SOURCES += libhpc/kernel/perf.c libhpc/kernel/perf.h
