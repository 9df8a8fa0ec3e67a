libhpc_libcore_la_SOURCES += \
	libhpc/base/array.c libhpc/base/array.h \
	libhpc/base/buffer.c libhpc/base/buffer.h \
	libhpc/base/clock.h \
	libhpc/base/config_path.h \
	libhpc/base/data_source.c libhpc/base/data_source.h \
	libhpc/base/deadline.h \
	libhpc/base/error.c libhpc/base/error.h \
	libhpc/base/escape.c libhpc/base/escape.h \
	libhpc/base/file.c libhpc/base/file.h \
	libhpc/base/intern.c libhpc/base/intern.h \
	libhpc/base/json.c libhpc/base/json.h \
	libhpc/base/large_stack.c libhpc/base/large_stack.h \
	libhpc/base/leb128.h \
	libhpc/base/limits.c libhpc/base/limits.h \
	libhpc/base/lines.c libhpc/base/lines.h \
	libhpc/base/map.c libhpc/base/map.h \
	libhpc/base/maps_line.c libhpc/base/maps_line.h \
	libhpc/base/nearest.c \
	libhpc/base/number.c libhpc/base/number.h \
	libhpc/base/opts.c libhpc/base/opts.h \
	libhpc/base/own_reads.c libhpc/base/own_reads.h \
	libhpc/base/procfs.c libhpc/base/procfs.h \
	libhpc/base/read_only.c libhpc/base/read_only.h \
	libhpc/base/region_log.h \
	libhpc/base/scratch.c libhpc/base/scratch.h \
	libhpc/base/simulate_variable.h \
	libhpc/base/table.c libhpc/base/table.h \
	libhpc/base/text.c libhpc/base/text.h \
	libhpc/base/thread.c libhpc/base/thread.h \
	libhpc/base/value_flags.c libhpc/base/value_flags.h
