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
	monster/run.c

monster_libmonster_a_SOURCES += monster/ctl.c
