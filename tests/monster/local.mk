UNIT_TESTS += tests/monster/unit
tests_monster_unit_SOURCES = $(UNIT_MAIN) \
	tests/monster/rows.c \
	tests/monster/statistics.c
tests_monster_unit_LDADD = $(LIBMONSTER) $(CHECK_LIBS)
TESTS += \
	tests/monster/compare.sh \
	tests/monster/list_info.sh \
	tests/monster/run.sh \
	tests/monster/show.sh \
	tests/monster/simulate.sh \
	tests/monster/simulate_compare.sh \
	tests/monster/sqlite.sh \
	tests/monster/sums.sh \
	tests/monster/terminal.sh
