# Stand-in machines and a kernel for them: add to a unit test's sources.
FAKE_KERNEL = tests/unit/fake_kernel.c tests/unit/fake_kernel.h

if HAVE_CHECK
TESTS += tests/unit/events
check_PROGRAMS += tests/unit/events
tests_unit_events_SOURCES = $(UNIT_MAIN) $(FAKE_KERNEL) \
	tests/unit/events_describe.c tests/unit/events_failures.c tests/unit/events_files.c \
	tests/unit/events_formulas.c tests/unit/events_machines.c tests/unit/events_names.c \
	tests/unit/events_plans.c
tests_unit_events_LDADD = $(LIBHPC) $(CHECK_LIBS)
endif

check_PROGRAMS += tests/workloads/restricted examples/bandwidth
PMU_BINARIES += tests/workloads/restricted examples/bandwidth
tests_workloads_restricted_SOURCES = tests/workloads/restricted.c tests/workloads/refuse_call.h
tests_workloads_restricted_CFLAGS = $(WORKLOAD_CFLAGS)
examples_bandwidth_LDADD = $(LIBHPC)

TESTS += tests/cli/list-info.sh tests/cli/failures.sh tests/cli/bandwidth.sh
PMU_TESTS += tests/pmu/multiplexing.sh tests/pmu/failures.sh
