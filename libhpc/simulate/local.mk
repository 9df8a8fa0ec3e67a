libhpc_libcore_la_SOURCES += \
	libhpc/simulate/interface.h \
	libhpc/simulate/program.c libhpc/simulate/program.h
