# The tests build and run every example.
check_PROGRAMS += examples/bandwidth
examples_bandwidth_LDADD = $(LIBHPC)

check_PROGRAMS += examples/bracket
examples_bracket_LDADD = $(LIBHPC)

check_PROGRAMS += examples/mini-monster
examples_mini_monster_SOURCES = examples/mini-monster.c
examples_mini_monster_LDADD = $(LIBHPC)

check_PROGRAMS += examples/regions
examples_regions_LDADD = $(LIBHPC)

check_PROGRAMS += examples/remote
examples_remote_LDADD = $(LIBHPC)

check_PROGRAMS += examples/hotkey

check_PROGRAMS += examples/word-index

check_PROGRAMS += examples/mini-shikari
examples_mini_shikari_LDADD = $(LIBHPC)

check_PROGRAMS += examples/slow-frames
examples_slow_frames_LDADD = $(LIBHPC)
examples_slow_frames_LDFLAGS = -export-dynamic

EXTRA_DIST += examples/demo
CLEANFILES += demo.data demo.data.old

.PHONY: demo
demo: all
	@$(MAKE) $(AM_MAKEFLAGS) examples/bracket examples/word-index >/dev/null
	@bash $(srcdir)/examples/demo
