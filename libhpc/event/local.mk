libhpc_libcore_la_SOURCES += \
	libhpc/event/breakpoint.c libhpc/event/breakpoint.h \
	libhpc/event/encodings.c libhpc/event/encodings.h \
	libhpc/event/event.h \
	libhpc/event/generic.c libhpc/event/generic.h \
	libhpc/event/named.c libhpc/event/named.h \
	libhpc/event/probe.c libhpc/event/probe.h \
	libhpc/event/resolve.c libhpc/event/resolve.h \
	libhpc/event/simulated.c libhpc/event/simulated.h \
	libhpc/event/spelling.c libhpc/event/spelling.h \
	libhpc/event/terms.c libhpc/event/terms.h \
	libhpc/event/tracepoint.c libhpc/event/tracepoint.h \
	libhpc/event/vendor.c libhpc/event/vendor.h \
	libhpc/event/visit.h
