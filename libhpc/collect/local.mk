libhpc_libcore_la_SOURCES += \
	libhpc/collect/collector.c \
	libhpc/collect/jitter.c libhpc/collect/jitter.h \
	libhpc/collect/queue.c libhpc/collect/queue.h \
	libhpc/collect/rows.c libhpc/collect/rows.h \
	libhpc/collect/scheduling.c libhpc/collect/scheduling.h \
	libhpc/collect/state.h \
	libhpc/collect/ticker.c libhpc/collect/ticker.h
