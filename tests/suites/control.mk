check_PROGRAMS += tests/workloads/markers tests/workloads/region_cost tests/workloads/many_regions
tests_workloads_markers_SOURCES = tests/workloads/markers.c tests/workloads/fresh_pages.h
tests_workloads_markers_LDADD = $(LIBHPC)
tests_workloads_region_cost_LDADD = $(LIBHPC)
tests_workloads_many_regions_LDADD = $(LIBHPC)

check_PROGRAMS += examples/regions examples/remote examples/hotkey
examples_regions_LDADD = $(LIBHPC)
examples_remote_LDADD = $(LIBHPC)

TESTS += tests/cli/regions.sh tests/cli/remote_hook.sh tests/cli/remote_shikari.sh \
	tests/cli/run_control.sh tests/cli/hotkey.sh tests/cli/control_examples.sh
CONSUMER_TESTS += tests/consumers/global_key.sh tests/consumers/regions.sh
PMU_TESTS += tests/pmu/regions.sh
PMU_BINARIES += tests/workloads/markers tests/workloads/region_cost

.PHONY: check-leaks
if HAVE_CHECK
TESTS += tests/unit/control
check_PROGRAMS += tests/unit/control
tests_unit_control_SOURCES = $(UNIT_MAIN) tests/unit/control_cli.c tests/unit/control_leaks.c \
	tests/unit/control_region.c tests/unit/control_remote.c tests/unit/control_target.c
tests_unit_control_LDADD = $(LIBCLI) $(CHECK_LIBS)

check-leaks: tests/unit/control
	LEAK_CYCLES=10000 CK_TIMEOUT_MULTIPLIER=10 tests/unit/control
endif

BENCHMARKS += tests/bench/regions.sh
if HAVE_PAPI
EXTRA_PROGRAMS += tests/bench/regions
BENCH_BINARIES += tests/bench/regions
tests_bench_regions_LDADD = libhpc/libhpc.la $(PAPI_LIBS)
endif
