UNIT_TESTS += tests/shikari/store/unit
tests_shikari_store_unit_SOURCES = $(UNIT_MAIN) \
	tests/shikari/store/damage.c \
	tests/shikari/store/round_trip.c
tests_shikari_store_unit_CPPFLAGS = $(SHIKARI_CPPFLAGS)
tests_shikari_store_unit_LDADD = $(SYNTHETIC) $(LIBSHIKARI) $(CHECK_LIBS)
TESTS += \
	tests/shikari/store/files.sh \
	tests/shikari/store/periods.sh

UNIT_TESTS += tests/shikari/symbols/unit
tests_shikari_symbols_unit_SOURCES = $(UNIT_MAIN) \
	tests/shikari/symbols/symbols.c
tests_shikari_symbols_unit_CPPFLAGS = $(SHIKARI_CPPFLAGS)
tests_shikari_symbols_unit_LDADD = $(LIBSHIKARI) $(CHECK_LIBS)
TESTS += \
	tests/shikari/symbols/hidden_code.sh \
	tests/shikari/symbols/names.sh \
	tests/shikari/symbols/jitdump.sh \
	tests/shikari/symbols/perf_maps.sh \
	tests/shikari/symbols/planted_files.sh \
	tests/shikari/symbols/toolchains.sh
CONSUMER_TESTS += \
	tests/shikari/symbols/node.sh \
	tests/shikari/symbols/python.sh \
	tests/shikari/symbols/runtimes.sh

UNIT_TESTS += tests/shikari/record/unit
tests_shikari_record_unit_SOURCES = $(UNIT_MAIN) \
	tests/shikari/record/accesses.c \
	tests/shikari/record/call_tree.c \
	tests/shikari/record/events.c \
	tests/shikari/record/java/frames.c \
	tests/shikari/record/record.c \
	tests/shikari/record/snapshot.c \
	tests/shikari/record/waits/overhead.c
tests_shikari_record_unit_CPPFLAGS = $(SHIKARI_CPPFLAGS)
tests_shikari_record_unit_LDADD = $(LIBSHIKARI) $(CHECK_LIBS)
TESTS += \
	tests/shikari/record/addresses.sh \
	tests/shikari/record/caveats.sh \
	tests/shikari/record/regions.sh \
	tests/shikari/record/remote_hook.sh \
	tests/shikari/record/samples.sh \
	tests/shikari/record/simulate/exact.sh \
	tests/shikari/record/simulate/samples.sh \
	tests/shikari/record/several_events.sh \
	tests/shikari/record/timeline.sh \
	tests/shikari/record/tracepoints.sh \
	tests/shikari/record/waits.sh \
	tests/shikari/record/waits/locks.sh \
	tests/shikari/record/waits/wakers.sh
CONSUMER_TESTS += \
	tests/shikari/record/java/attached.sh \
	tests/shikari/record/java/launched.sh \
	tests/shikari/record/limits.sh \
	tests/shikari/record/programs.sh

UNIT_TESTS += tests/shikari/record/unwind/unit
tests_shikari_record_unwind_unit_SOURCES = $(UNIT_MAIN) \
	tests/shikari/record/unwind/unwind.c
tests_shikari_record_unwind_unit_CPPFLAGS = $(SHIKARI_CPPFLAGS)
tests_shikari_record_unwind_unit_LDADD = $(LIBSHIKARI) $(CHECK_LIBS)
TESTS += \
	tests/shikari/record/unwind/stacks.sh

TESTS += \
	tests/shikari/record/trace/allocations.sh \
	tests/shikari/record/trace/allocators.sh \
	tests/shikari/record/trace/calls.sh \
	tests/shikari/record/trace/files.sh \
	tests/shikari/record/trace/heap_moments.sh \
	tests/shikari/record/trace/heap_check.sh \
	tests/shikari/record/trace/heap_check_hosts.sh \
	tests/shikari/record/trace/hosts.sh \
	tests/shikari/record/trace/leak_kinds.sh \
	tests/shikari/record/trace/spans.sh
CONSUMER_TESTS += \
	tests/shikari/record/trace/heap_check_programs.sh \
	tests/shikari/record/trace/java_calls.sh \
	tests/shikari/record/trace/java_objects.sh \
	tests/shikari/record/trace/peers.sh

TESTS += \
	tests/shikari/import/folded.sh \
	tests/shikari/import/perf_forged.sh \
	tests/shikari/import/perf_recorded.sh \
	tests/shikari/import/pprof.sh \
	tests/shikari/import/sizes.sh
CONSUMER_TESTS += \
	tests/shikari/import/go_profiles.sh \
	tests/shikari/import/perf_real_pmus.sh

UNIT_TESTS += tests/shikari/read/analyze/unit
tests_shikari_read_analyze_unit_SOURCES = $(UNIT_MAIN) \
	tests/shikari/read/analyze/fading.c \
	tests/shikari/read/analyze/mining.c \
	tests/shikari/read/analyze/pairing.c \
	tests/shikari/read/analyze/properties.c \
	tests/shikari/read/analyze/short_name.c
tests_shikari_read_analyze_unit_CPPFLAGS = $(SHIKARI_CPPFLAGS)
tests_shikari_read_analyze_unit_LDADD = $(SYNTHETIC) $(LIBSHIKARI) $(CHECK_LIBS)

TESTS += \
	tests/shikari/read/views/compare_merge.sh \
	tests/shikari/read/views/data_addresses.sh \
	tests/shikari/read/views/jit_names.sh \
	tests/shikari/read/views/real_recordings.sh \
	tests/shikari/read/views/short_names.sh \
	tests/shikari/read/views/side_by_side.sh \
	tests/shikari/read/views/views.sh

UNIT_TESTS += tests/shikari/read/annotate/unit
tests_shikari_read_annotate_unit_SOURCES = $(UNIT_MAIN) \
	tests/shikari/read/annotate/listing.c
tests_shikari_read_annotate_unit_CPPFLAGS = $(SHIKARI_CPPFLAGS)
tests_shikari_read_annotate_unit_LDADD = $(LIBSHIKARI) $(CHECK_LIBS)
TESTS += \
	tests/shikari/read/annotate/annotate.sh \
	tests/shikari/read/annotate/counted.sh \
	tests/shikari/read/annotate/loops.sh \
	tests/shikari/read/decode/mix.sh
CONSUMER_TESTS += \
	tests/shikari/read/annotate/binutils.sh \
	tests/shikari/read/annotate/pipeline.sh

TESTS += \
	tests/shikari/read/export/export.sh \
	tests/shikari/read/export/page_figures.sh
CONSUMER_TESTS += \
	tests/shikari/read/export/callgrind.sh \
	tests/shikari/read/export/firefox.sh \
	tests/shikari/read/export/flamegraph.sh \
	tests/shikari/read/export/html.sh \
	tests/shikari/read/export/pprof.sh

if HAVE_NCURSES
CONSUMER_TESTS += tests/shikari/read/browse/browse.sh tests/shikari/read/browse/top.sh
endif
