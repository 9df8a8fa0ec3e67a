# Plain shared objects that are loaded by path, so libtool has nothing to add. They run inside other
# people's programs: no sanitizer, and no library but libc.
preloaddir = $(pkglibdir)
preload_PROGRAMS = shikari/preload/shikari-allocations.so shikari/preload/shikari-files.so \
	shikari/preload/shikari-calls.so
PRELOAD_CFLAGS = -std=gnu11 -pthread $(WARNINGS) -fPIC -fvisibility=hidden -fno-builtin \
	-fasynchronous-unwind-tables -fno-plt
PRELOAD_CPPFLAGS = $(AM_CPPFLAGS) $(DW_CFLAGS) -U_FORTIFY_SOURCE -U_FILE_OFFSET_BITS
PRELOAD_LINK = $(CC) $(CFLAGS) $(LDFLAGS) -pthread -shared -static-libgcc -Wl,-z,now,-Bsymbolic -o $@
PRELOAD_COMMON = shikari/preload/libcommon.a

noinst_LIBRARIES += shikari/preload/libcommon.a
shikari_preload_libcommon_a_CFLAGS = $(PRELOAD_CFLAGS)
shikari_preload_libcommon_a_CPPFLAGS = $(PRELOAD_CPPFLAGS)
shikari_preload_libcommon_a_SOURCES = shikari/preload/protocol.h \
	shikari/preload/interpose.c shikari/preload/interpose.h \
	shikari/preload/channel.c shikari/preload/channel.h \
	shikari/preload/frame_rule.c shikari/preload/frame_rule.h \
	shikari/preload/mappings.c shikari/preload/mappings.h \
	shikari/preload/stack.c shikari/preload/stack.h \
	shikari/preload/unloads.c shikari/preload/unloads.h \
	shikari/unwind/program.c

shikari_preload_shikari_allocations_so_CFLAGS = $(PRELOAD_CFLAGS)
shikari_preload_shikari_allocations_so_CPPFLAGS = $(PRELOAD_CPPFLAGS)
shikari_preload_shikari_allocations_so_LINK = $(PRELOAD_LINK)
shikari_preload_shikari_allocations_so_LDADD = $(PRELOAD_COMMON) -ldl
shikari_preload_shikari_allocations_so_SOURCES = \
	shikari/preload/allocations.c shikari/preload/exiting.c shikari/preload/exiting.h

shikari_preload_shikari_files_so_CFLAGS = $(PRELOAD_CFLAGS)
shikari_preload_shikari_files_so_CPPFLAGS = $(PRELOAD_CPPFLAGS)
shikari_preload_shikari_files_so_LINK = $(PRELOAD_LINK)
shikari_preload_shikari_files_so_LDADD = $(PRELOAD_COMMON) -ldl
shikari_preload_shikari_files_so_SOURCES = \
	shikari/preload/files.c shikari/preload/streams.c shikari/preload/file_call.c \
	shikari/preload/file_call.h

shikari_preload_shikari_calls_so_CFLAGS = $(PRELOAD_CFLAGS)
shikari_preload_shikari_calls_so_CPPFLAGS = $(PRELOAD_CPPFLAGS)
shikari_preload_shikari_calls_so_LINK = $(PRELOAD_LINK)
shikari_preload_shikari_calls_so_LDADD = $(PRELOAD_COMMON) -ldl
shikari_preload_shikari_calls_so_SOURCES = \
	shikari/preload/calls.c shikari/preload/probe_clock.h
