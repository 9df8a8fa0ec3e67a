libhpc_libcore_la_SOURCES += \
	libhpc/target/cgroup.c libhpc/target/cgroup.h \
	libhpc/target/command.c libhpc/target/command.h \
	libhpc/target/contains.c \
	libhpc/target/descendants.c libhpc/target/descendants.h \
	libhpc/target/private.h \
	libhpc/target/process.c libhpc/target/process.h \
	libhpc/target/target.c libhpc/target/target.h \
	libhpc/target/tasks.c \
	libhpc/target/watch.c libhpc/target/watch.h
