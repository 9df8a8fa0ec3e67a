libhpc_libcore_la_SOURCES += \
	libhpc/count/accounts.c libhpc/count/accounts.h \
	libhpc/count/attach.c libhpc/count/attach.h \
	libhpc/count/columns.c libhpc/count/columns.h \
	libhpc/count/confirm.c libhpc/count/confirm.h \
	libhpc/count/distribute.c libhpc/count/distribute.h \
	libhpc/count/evaluate.c libhpc/count/evaluate.h \
	libhpc/count/exits.c libhpc/count/exits.h \
	libhpc/count/follow.c libhpc/count/follow.h \
	libhpc/count/hotplug.c libhpc/count/hotplug.h \
	libhpc/count/layout.c libhpc/count/layout.h \
	libhpc/count/notes.c libhpc/count/notes.h \
	libhpc/count/open.c libhpc/count/open.h \
	libhpc/count/parts.c libhpc/count/parts.h \
	libhpc/count/place.c libhpc/count/place.h \
	libhpc/count/print.c \
	libhpc/count/privileged_exec.c libhpc/count/privileged_exec.h \
	libhpc/count/reading.c libhpc/count/reading.h \
	libhpc/count/set.h \
	libhpc/count/snapshot.c libhpc/count/snapshot.h \
	libhpc/count/span.c libhpc/count/span.h \
	libhpc/count/tare.c libhpc/count/tare.h \
	libhpc/count/user_pages.c libhpc/count/user_pages.h
