libhpc_libcore_la_SOURCES += libhpc/count/snapshot.h
