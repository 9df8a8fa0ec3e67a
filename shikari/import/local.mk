shikari_libshikari_a_SOURCES += \
	shikari/import/base/conversion.c shikari/import/base/conversion.h \
	shikari/import/base/input.c shikari/import/base/input.h \
	shikari/import/folded.c \
	shikari/import/formats.h \
	shikari/import/import.c shikari/import/import.h \
	shikari/import/perf/accesses.c shikari/import/perf/accesses.h \
	shikari/import/perf/cursor.h \
	shikari/import/perf/format.h \
	shikari/import/perf/heading.c shikari/import/perf/heading.h \
	shikari/import/perf/machine.c shikari/import/perf/machine.h \
	shikari/import/perf/mappings.c shikari/import/perf/mappings.h \
	shikari/import/perf/order.c shikari/import/perf/order.h \
	shikari/import/perf/replay.c shikari/import/perf/replay.h \
	shikari/import/perf/sample.c shikari/import/perf/sample.h \
	shikari/import/perf/stack.c shikari/import/perf/stack.h \
	shikari/import/perf/stream.c shikari/import/perf/stream.h \
	shikari/import/perf/switches.c shikari/import/perf/switches.h \
	shikari/import/perf/unread.c shikari/import/perf/unread.h \
	shikari/import/perf/weights.c shikari/import/perf/weights.h \
	shikari/import/perf_data.c \
	shikari/import/pprof.c \
	shikari/import/pprof_labels.c shikari/import/pprof_labels.h \
	shikari/import/pprof_tables.c shikari/import/pprof_tables.h \
	shikari/import/protobuf_reader.c shikari/import/protobuf_reader.h \
	shikari/import/sizes.c shikari/import/sizes.h
