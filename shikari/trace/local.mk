shikari_libshikari_a_SOURCES += \
	shikari/trace/allocations.c shikari/trace/arena.c shikari/trace/arena.h \
	shikari/trace/call_tree.c shikari/trace/call_tree.h shikari/trace/calls.c \
	shikari/trace/files.c shikari/trace/freeze.c shikari/trace/freeze.h \
	shikari/trace/heap.c shikari/trace/heap.h shikari/trace/leaks.c \
	shikari/trace/leaks.h \
	shikari/trace/memory.c shikari/trace/memory.h shikari/trace/preloading.c \
	shikari/trace/preloading.h shikari/trace/sources.h shikari/trace/tracer.c \
	shikari/trace/tracer.h
