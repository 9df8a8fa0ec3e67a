if HAVE_CHECK
TESTS += tests/unit/counting
check_PROGRAMS += tests/unit/counting
tests_unit_counting_SOURCES = $(UNIT_MAIN) $(FAKE_KERNEL) \
	tests/unit/counters/support.c tests/unit/counters/support.h \
	tests/unit/counters/accounts.c tests/unit/counters/allocation.c \
	tests/unit/counters/collector.c tests/unit/counters/machines.c \
	tests/unit/counters/rdpmc.c tests/unit/counters/spans.c tests/unit/counters/targets.c
tests_unit_counting_LDADD = $(LIBHPC) $(CHECK_LIBS) -lm
endif

check_PROGRAMS += examples/bracket examples/mini-monster
TESTS += tests/cli/counting_examples.sh
examples_bracket_LDADD = $(LIBHPC)
examples_mini_monster_SOURCES = examples/mini-monster.c
examples_mini_monster_LDADD = $(LIBHPC)

PMU_TESTS += tests/pmu/counters.sh tests/pmu/counting_targets.sh tests/pmu/hotplug.sh
PMU_BINARIES += tests/workloads/count-loop
check_PROGRAMS += tests/workloads/count-loop
tests_workloads_count_loop_SOURCES = tests/workloads/count-loop.c
tests_workloads_count_loop_LDADD = $(LIBHPC)

BENCHMARKS += tests/bench/counters.sh
EXTRA_PROGRAMS += tests/bench/count-cost
tests_bench_count_cost_SOURCES = tests/bench/count-cost.c
# The shared library, as PAPI's is.
tests_bench_count_cost_LDADD = libhpc/libhpc.la $(PAPI_LIBS)
tests_bench_count_cost_LDFLAGS = -no-install
if HAVE_PAPI
BENCH_BINARIES += tests/bench/count-cost
endif
