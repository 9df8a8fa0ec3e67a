shikari_libshikari_a_SOURCES += \
	shikari/record/trace/allocations.c \
	shikari/record/trace/arena.c shikari/record/trace/arena.h \
	shikari/record/trace/call_tree.c shikari/record/trace/call_tree.h \
	shikari/record/trace/calls.c \
	shikari/record/trace/files.c \
	shikari/record/trace/freeze.c shikari/record/trace/freeze.h \
	shikari/record/trace/heap.c shikari/record/trace/heap.h \
	shikari/record/trace/heap_blocks.c \
	shikari/record/trace/heap_moments.c shikari/record/trace/heap_moments.h \
	shikari/record/trace/heap_check.c \
	shikari/record/trace/heap_findings.c shikari/record/trace/heap_findings.h \
	shikari/record/trace/heap_scan.c shikari/record/trace/heap_scan.h \
	shikari/record/trace/heap_samples.c shikari/record/trace/heap_samples.h \
	shikari/record/trace/java_calls.c shikari/record/trace/java_calls.h \
	shikari/record/trace/java_objects.c \
	shikari/record/trace/leaks.c shikari/record/trace/leaks.h \
	shikari/record/trace/memory.c shikari/record/trace/memory.h \
	shikari/record/trace/preloading.c shikari/record/trace/preloading.h \
	shikari/record/trace/process_heap.c shikari/record/trace/process_heap.h \
	shikari/record/trace/sources.h \
	shikari/record/trace/tracer.c shikari/record/trace/tracer.h
