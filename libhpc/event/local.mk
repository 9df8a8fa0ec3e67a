libhpc_libcore_la_SOURCES += \
	libhpc/event/event.h
