bin_PROGRAMS += monster/monster
monster_monster_SOURCES = monster/main.c
monster_monster_LDADD = $(LIBMONSTER)

# Everything but main, for unit tests and fuzzers too.
LIBMONSTER = monster/libmonster.a $(LIBCLI) $(JANSSON_LIBS)
noinst_LIBRARIES += monster/libmonster.a
monster_libmonster_a_CPPFLAGS = $(AM_CPPFLAGS) $(JANSSON_CFLAGS) $(XCB_WINDOWS_CFLAGS)
monster_libmonster_a_SHORTNAME = monster
monster_libmonster_a_SOURCES =

include monster/data/local.mk
include monster/output/local.mk
include monster/run/local.mk
include monster/info/local.mk
include monster/selftest/local.mk
include monster/import/local.mk
include monster/registers/local.mk
include monster/windows/local.mk
include monster/commands/local.mk
