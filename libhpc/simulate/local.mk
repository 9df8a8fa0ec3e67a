libhpc_libcore_la_CFLAGS += -DPKGLIBDIR='"$(pkglibdir)"'
libhpc_libcore_la_SOURCES += \
	libhpc/simulate/early_binding.c libhpc/simulate/early_binding.h \
	libhpc/simulate/in_process.c libhpc/simulate/in_process.h \
	libhpc/simulate/interface.h \
	libhpc/simulate/launch.c libhpc/simulate/launch.h \
	libhpc/simulate/model_spec.c libhpc/simulate/model_spec.h \
	libhpc/simulate/module_path.c libhpc/simulate/module_path.h \
	libhpc/simulate/program.c libhpc/simulate/program.h
