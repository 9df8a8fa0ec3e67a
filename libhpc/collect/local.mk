libhpc_libcore_la_SOURCES += \
	libhpc/collect/aside.c libhpc/collect/aside.h \
	libhpc/collect/collector.c \
	libhpc/collect/every.c libhpc/collect/every.h \
	libhpc/collect/jitter.c libhpc/collect/jitter.h \
	libhpc/collect/queue.c libhpc/collect/queue.h \
	libhpc/collect/rows.c libhpc/collect/rows.h \
	libhpc/collect/ticker.c libhpc/collect/ticker.h \
	libhpc/collect/state.h
