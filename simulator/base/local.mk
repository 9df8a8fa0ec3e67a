simulator_libhpc_simulator_so_SOURCES += \
	simulator/base/system.c simulator/base/system.h
