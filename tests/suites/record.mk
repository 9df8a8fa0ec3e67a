check_PROGRAMS += tests/workloads/sampled examples/mini-shikari examples/slow-frames
tests_workloads_sampled_CFLAGS = $(WORKLOAD_CFLAGS)
tests_workloads_sampled_LDADD = $(LIBHPC)
tests_workloads_sampled_LDFLAGS = $(SANITIZE)
examples_mini_shikari_LDADD = $(LIBHPC)
examples_slow_frames_LDADD = $(LIBHPC)
examples_slow_frames_LDFLAGS = -export-dynamic

if HAVE_CHECK
check_PROGRAMS += tests/unit/record
TESTS += tests/unit/record
tests_unit_record_SOURCES = $(UNIT_MAIN) tests/unit/record_test.c tests/unit/ring_test.c \
	tests/unit/sampler_test.c tests/unit/sampler_machines.c tests/unit/sampler_records.c $(FAKE_KERNEL)
tests_unit_record_LDADD = $(LIBSHIKARI) $(CHECK_LIBS)
endif

TESTS += tests/cli/record-samples.sh tests/cli/record-honesty.sh tests/cli/record-waits.sh
PMU_TESTS += tests/pmu/record.sh
PMU_BINARIES += tests/workloads/sampled
CONSUMER_TESTS += tests/consumers/record-programs.sh tests/consumers/record-limits.sh
BENCHMARKS += tests/bench/record-stacks.sh tests/bench/record-cost.sh
