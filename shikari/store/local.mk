shikari_libshikari_a_SOURCES += \
	shikari/store/accesses.c shikari/store/accesses.h \
	shikari/store/catalog.c shikari/store/catalog.h \
	shikari/store/catalog_records.c \
	shikari/store/caveats.c shikari/store/caveats.h \
	shikari/store/chunk.c shikari/store/chunk.h \
	shikari/store/codec.c shikari/store/codec.h \
	shikari/store/destination.c shikari/store/destination.h \
	shikari/store/generation.h \
	shikari/store/heap_names.h \
	shikari/store/heap_records.c \
	shikari/store/heap_errors.h \
	shikari/store/index.c shikari/store/index.h \
	shikari/store/memory.c shikari/store/memory.h \
	shikari/store/merge.c shikari/store/merge.h \
	shikari/store/pprof_fields.h \
	shikari/store/progress.c shikari/store/progress.h \
	shikari/store/reader.c shikari/store/reader.h \
	shikari/store/recording.c shikari/store/recording.h \
	shikari/store/records.h \
	shikari/store/run_records.c \
	shikari/store/sizes.c shikari/store/sizes.h \
	shikari/store/tables.c shikari/store/tables.h \
	shikari/store/timeline_records.c \
	shikari/store/transfer.c shikari/store/transfer.h \
	shikari/store/waits.h \
	shikari/store/writer.c shikari/store/writer.h
