libhpc_libcore_la_SOURCES += \
	libhpc/formula/builtin.h libhpc/formula/plan.h
