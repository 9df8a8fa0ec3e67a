TESTS += tests/cli/trace_allocations.sh tests/cli/trace_files.sh tests/cli/trace_calls.sh \
	tests/cli/trace_spans.sh
CONSUMER_TESTS += tests/cli/trace_peers.sh
BENCHMARKS += tests/bench/trace.sh

check_PROGRAMS += tests/workloads/heap_blocks tests/workloads/file_calls \
	tests/workloads/probed_calls tests/workloads/new_and_throw tests/workloads/traced_spans \
	tests/workloads/arena_noise
tests_workloads_heap_blocks_CFLAGS = $(WORKLOAD_CFLAGS) -fno-optimize-sibling-calls
tests_workloads_arena_noise_CFLAGS = $(WORKLOAD_CFLAGS)
tests_workloads_file_calls_CFLAGS = $(WORKLOAD_CFLAGS) -fno-optimize-sibling-calls
tests_workloads_probed_calls_CFLAGS = $(WORKLOAD_CFLAGS) -finstrument-functions
tests_workloads_new_and_throw_SOURCES = tests/workloads/new_and_throw.cc
tests_workloads_new_and_throw_CXXFLAGS = -std=c++17 -finstrument-functions
tests_workloads_traced_spans_CFLAGS = $(AM_CFLAGS) -finstrument-functions
tests_workloads_traced_spans_LDADD = $(LIBHPC)

PMU_TESTS += tests/pmu/trace.sh
PMU_BINARIES += $(preload_PROGRAMS) tests/workloads/heap_blocks tests/workloads/file_calls \
	tests/workloads/probed_calls
