if HAVE_CHECK
TESTS += tests/unit/code
check_PROGRAMS += tests/unit/code
tests_unit_code_SOURCES = $(UNIT_MAIN) tests/unit/symbols.c tests/unit/unwind.c tests/unit/listing.c
tests_unit_code_CPPFLAGS = $(SHIKARI_CPPFLAGS)
tests_unit_code_LDADD = $(LIBSHIKARI) $(CHECK_LIBS)
endif

check_PROGRAMS += tests/workloads/stack_shapes
tests_workloads_stack_shapes_CFLAGS = $(WORKLOAD_CFLAGS) -fno-omit-frame-pointer
PMU_BINARIES += tests/workloads/stack_shapes

check_PROGRAMS += tests/bench/unwind_check
PMU_BINARIES += tests/bench/unwind_check
tests_bench_unwind_check_SOURCES = tests/bench/unwind_check.c \
	tests/bench/unwind_oracle.c tests/bench/unwind_oracle.h
tests_bench_unwind_check_CPPFLAGS = $(SHIKARI_CPPFLAGS)
tests_bench_unwind_check_LDADD = $(LIBSHIKARI)

check_PROGRAMS += tests/workloads/sample_addresses
tests_workloads_sample_addresses_CPPFLAGS = $(SHIKARI_CPPFLAGS)
tests_workloads_sample_addresses_LDADD = $(LIBSHIKARI)

TESTS += tests/cli/code-stacks.sh tests/cli/code-names.sh tests/cli/code-perf-maps.sh \
	tests/cli/code-planted.sh tests/cli/code-annotate.sh
CONSUMER_TESTS += tests/cli/code-oracles.sh tests/cli/code-runtimes.sh
PMU_TESTS += tests/pmu/stacks.sh
BENCHMARKS += tests/bench/unwind.sh
