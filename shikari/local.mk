bin_PROGRAMS += shikari/shikari
shikari_shikari_CPPFLAGS = $(SHIKARI_CPPFLAGS)
shikari_shikari_LDADD = $(LIBSHIKARI)
shikari_shikari_SOURCES = shikari/main.c

# Everything but the commands, so that unit tests and fuzzers can link it.
LIBSHIKARI = shikari/libshikari.a $(LIBCLI) $(DW_LIBS) $(ZSTD_LIBS) $(ZLIB_LIBS) $(LZMA_LIBS) \
	$(IBERTY_LIBS) $(ZYDIS_LIBS) $(CAPSTONE_LIBS) $(NCURSES_LIBS) $(JANSSON_LIBS) \
	$(TRACEEVENT_LIBS)
SHIKARI_CPPFLAGS = $(AM_CPPFLAGS) $(DW_CFLAGS) $(ZSTD_CFLAGS) $(ZLIB_CFLAGS) $(LZMA_CFLAGS) \
	$(CAPSTONE_CFLAGS) $(NCURSES_CFLAGS) $(JANSSON_CFLAGS) $(TRACEEVENT_CFLAGS) \
	-DPKGLIBDIR='"$(pkglibdir)"'

noinst_LIBRARIES += shikari/libshikari.a
shikari_libshikari_a_CPPFLAGS = $(SHIKARI_CPPFLAGS)
shikari_libshikari_a_SOURCES =
nodist_shikari_libshikari_a_SOURCES =

include shikari/store/local.mk
include shikari/symbols/local.mk
include shikari/record/unwind/local.mk
include shikari/record/local.mk
include shikari/record/waits/local.mk
include shikari/record/trace/local.mk
include shikari/record/simulate/local.mk
include shikari/record/preload/local.mk
include shikari/record/java/local.mk
include shikari/import/local.mk
include shikari/read/decode/local.mk
include shikari/read/analyze/local.mk
include shikari/read/views/local.mk
include shikari/read/annotate/local.mk
include shikari/read/export/local.mk
include shikari/read/browse/local.mk
include shikari/commands/local.mk
