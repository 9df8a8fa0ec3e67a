bin_PROGRAMS += monster/monster
monster_monster_SOURCES = monster/main.c
monster_monster_LDADD = $(LIBMONSTER)

# Everything but main, for unit tests and fuzzers too.
LIBMONSTER = monster/libmonster.a $(LIBCLI) $(JANSSON_LIBS)
noinst_LIBRARIES += monster/libmonster.a
monster_libmonster_a_CPPFLAGS = $(AM_CPPFLAGS) $(JANSSON_CFLAGS)
monster_libmonster_a_SHORTNAME = monster
monster_libmonster_a_SOURCES = \
	monster/commands.c monster/commands.h \
	monster/compare.c \
	monster/describe.c monster/describe.h \
	monster/gate.c monster/gate.h \
	monster/measurement.c monster/measurement.h \
	monster/operands.c monster/operands.h \
	monster/replay.c monster/replay.h \
	monster/request.c monster/request.h \
	monster/run.c \
	monster/show.c \
	monster/data/coarsen.c monster/data/coarsen.h \
	monster/data/decode.c monster/data/decode.h \
	monster/data/derive.c monster/data/derive.h \
	monster/data/digest.c monster/data/digest.h \
	monster/data/distribution.c monster/data/distribution.h \
	monster/data/merge.c monster/data/merge.h \
	monster/data/moments.c monster/data/moments.h \
	monster/data/reader.c monster/data/reader.h \
	monster/data/run.c monster/data/run.h \
	monster/data/saved.c monster/data/saved.h \
	monster/data/timeline.c monster/data/timeline.h \
	monster/output/caveats.c monster/output/caveats.h \
	monster/output/choice.c monster/output/choice.h \
	monster/output/comparison.c monster/output/comparison.h \
	monster/output/csv.c monster/output/csv.h \
	monster/output/digits.c monster/output/digits.h \
	monster/output/display.c monster/output/display.h \
	monster/output/graph.c monster/output/graph.h \
	monster/output/histogram.c monster/output/histogram.h \
	monster/output/jsonl.c monster/output/jsonl.h \
	monster/output/picture.c monster/output/picture.h \
	monster/output/quantity.c monster/output/quantity.h \
	monster/output/ranks.c monster/output/ranks.h \
	monster/output/relay.c monster/output/relay.h \
	monster/output/report.c monster/output/report.h \
	monster/output/sheet.c monster/output/sheet.h \
	monster/output/stream.c monster/output/stream.h \
	monster/output/summary.c monster/output/summary.h \
	monster/output/table.c monster/output/table.h \
	monster/output/table_layout.c monster/output/table_layout.h

monster_libmonster_a_SOURCES += monster/ctl.c
monster_libmonster_a_SOURCES += monster/list.c monster/listing.c monster/listing.h
monster_libmonster_a_SOURCES += monster/info.c monster/info.h monster/info_json.c monster/info_text.c
