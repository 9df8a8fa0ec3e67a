simulator_libhpc_simulator_so_SOURCES += \
	simulator/process/exec.c simulator/process/exec.h \
	simulator/process/launcher.c simulator/process/launcher.h \
	simulator/process/mappings.c simulator/process/mappings.h
