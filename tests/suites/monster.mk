TESTS += \
	tests/cli/monster_compare.sh tests/cli/monster_run.sh tests/cli/monster_show.sh \
	tests/cli/monster_sqlite.sh tests/cli/monster_sums.sh tests/cli/monster_terminal.sh
PMU_TESTS += tests/pmu/monster.sh
BENCHMARKS += tests/bench/monster.sh

# At a fixed address, so that a breakpoint can be set before it starts.
check_PROGRAMS += tests/workloads/row_counts
PMU_BINARIES += tests/workloads/row_counts
tests_workloads_row_counts_SOURCES = tests/workloads/row_counts.c tests/workloads/fresh_pages.h
tests_workloads_row_counts_CFLAGS = $(WORKLOAD_CFLAGS)
tests_workloads_row_counts_LDFLAGS = -no-pie

check_PROGRAMS += tests/workloads/two_phases
tests_workloads_two_phases_LDADD = $(LIBHPC)

if HAVE_CHECK
TESTS += tests/unit/monster
check_PROGRAMS += tests/unit/monster
tests_unit_monster_SOURCES = $(UNIT_MAIN) tests/unit/monster_rows.c tests/unit/monster_statistics.c
tests_unit_monster_LDADD = $(LIBMONSTER) $(CHECK_LIBS)
endif
