# Plain shared objects that are loaded by path, so libtool has nothing to add. They run inside other
# people's programs: no sanitizer, and no library but libc.
preloaddir = $(pkglibdir)
preload_PROGRAMS = shikari/record/preload/shikari-allocations.so shikari/record/preload/shikari-files.so \
	shikari/record/preload/shikari-calls.so shikari/record/preload/shikari-heap-check.so
PRELOAD_CFLAGS = -std=gnu11 -pthread $(WARNINGS) -fPIC -fvisibility=hidden -fno-builtin \
	-fasynchronous-unwind-tables -fno-plt -fno-stack-protector
PRELOAD_CPPFLAGS = $(AM_CPPFLAGS) $(DW_CFLAGS) -U_FORTIFY_SOURCE -U_FILE_OFFSET_BITS
# -u takes in the members of the archive that only the program calls.
PRELOAD_LINK = $(CC) $(CFLAGS) $(LDFLAGS) -pthread -shared -static-libgcc -Wl,-z,now,-Bsymbolic \
	-Wl,--wrap=_dl_find_object,-u,dlmopen,-u,execve,-u,longjmp,-u,prctl,--no-as-needed -o $@
PRELOAD_COMMON = shikari/record/preload/libcommon.a

noinst_LIBRARIES += shikari/record/preload/libcommon.a
shikari_record_preload_libcommon_a_CFLAGS = $(PRELOAD_CFLAGS)
shikari_record_preload_libcommon_a_CPPFLAGS = $(PRELOAD_CPPFLAGS)
shikari_record_preload_libcommon_a_SOURCES = shikari/record/preload/protocol.h \
	shikari/record/preload/host.c shikari/record/preload/host.h \
	shikari/record/preload/interpose.c shikari/record/preload/interpose.h \
	shikari/record/preload/channel.c shikari/record/preload/channel.h \
	shikari/record/preload/execs.c shikari/record/preload/execs.h \
	shikari/record/preload/namespaces.c shikari/record/preload/sandbox.c \
	shikari/record/preload/jumps.c shikari/record/preload/jumps.h \
	shikari/record/preload/objects.c shikari/record/preload/objects.h \
	shikari/record/preload/operator_new.c shikari/record/preload/operator_new.h \
	shikari/record/preload/readable.c shikari/record/preload/readable.h \
	shikari/record/preload/frame_rule.c shikari/record/preload/frame_rule.h \
	shikari/record/preload/mappings.c shikari/record/preload/mappings.h \
	shikari/record/preload/recent_walks.h \
	shikari/record/preload/stack.c shikari/record/preload/stack.h \
	shikari/record/preload/unloads.c shikari/record/preload/unloads.h \
	shikari/record/unwind/program.c

shikari_record_preload_shikari_allocations_so_CFLAGS = $(PRELOAD_CFLAGS)
shikari_record_preload_shikari_allocations_so_CPPFLAGS = $(PRELOAD_CPPFLAGS)
shikari_record_preload_shikari_allocations_so_LINK = $(PRELOAD_LINK)
shikari_record_preload_shikari_allocations_so_LDADD = $(PRELOAD_COMMON) -ldl
shikari_record_preload_shikari_allocations_so_SOURCES = \
	shikari/record/preload/own_work.c shikari/record/preload/own_work.h \
	shikari/record/preload/allocations.c shikari/record/preload/allocations.h \
	shikari/record/preload/allocators.c shikari/record/preload/allocators.h \
	shikari/record/preload/entry_points.c shikari/record/preload/entry_points.h \
	shikari/record/preload/exiting.c shikari/record/preload/exiting.h

shikari_record_preload_shikari_files_so_CFLAGS = $(PRELOAD_CFLAGS)
shikari_record_preload_shikari_files_so_CPPFLAGS = $(PRELOAD_CPPFLAGS)
shikari_record_preload_shikari_files_so_LINK = $(PRELOAD_LINK)
shikari_record_preload_shikari_files_so_LDADD = $(PRELOAD_COMMON) -ldl -lrt
shikari_record_preload_shikari_files_so_SOURCES = \
	shikari/record/preload/files.c shikari/record/preload/streams.c shikari/record/preload/file_call.c \
	shikari/record/preload/file_call.h shikari/record/preload/aio.c shikari/record/preload/own_work.c

shikari_record_preload_shikari_calls_so_CFLAGS = $(PRELOAD_CFLAGS)
shikari_record_preload_shikari_calls_so_CPPFLAGS = $(PRELOAD_CPPFLAGS)
shikari_record_preload_shikari_calls_so_LINK = $(PRELOAD_LINK)
shikari_record_preload_shikari_calls_so_LDADD = $(PRELOAD_COMMON) -ldl
shikari_record_preload_shikari_calls_so_SOURCES = \
	shikari/record/preload/calls.c shikari/record/preload/probe_clock.h \
	shikari/record/preload/java_probe.h

shikari_record_preload_shikari_heap_check_so_CFLAGS = $(PRELOAD_CFLAGS)
shikari_record_preload_shikari_heap_check_so_CPPFLAGS = $(PRELOAD_CPPFLAGS)
shikari_record_preload_shikari_heap_check_so_LINK = $(PRELOAD_LINK)
shikari_record_preload_shikari_heap_check_so_LDADD = $(PRELOAD_COMMON) -ldl
shikari_record_preload_shikari_heap_check_so_SOURCES = \
	shikari/record/preload/heap_check.c shikari/record/preload/heap_protocol.h \
	shikari/record/preload/block_table.c shikari/record/preload/block_table.h \
	shikari/record/preload/guarded_blocks.c shikari/record/preload/guarded_blocks.h \
	shikari/record/preload/heap_endings.c shikari/record/preload/heap_endings.h \
	shikari/record/preload/heap_messages.c shikari/record/preload/heap_messages.h
