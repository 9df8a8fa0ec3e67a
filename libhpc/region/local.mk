libhpc_libcore_la_SOURCES += \
	libhpc/region/export.c libhpc/region/export.h \
	libhpc/region/output.c libhpc/region/output.h \
	libhpc/region/readable.c libhpc/region/readable.h \
	libhpc/region/region.c \
	libhpc/region/report.c libhpc/region/report.h \
	libhpc/region/setup.c libhpc/region/setup.h \
	libhpc/region/tare.c libhpc/region/tare.h \
	libhpc/region/thread.c libhpc/region/thread.h \
	libhpc/region/totals.c libhpc/region/totals.h
