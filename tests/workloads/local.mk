# Programs whose counts and stacks are known beforehand: a sanitizer would change both.
WORKLOAD_CFLAGS = -std=gnu11 -pthread $(WARNINGS) -O2 -g

check_PROGRAMS += tests/workloads/restricted
tests_workloads_restricted_SOURCES = tests/workloads/restricted.c tests/workloads/refuse_call.h
tests_workloads_restricted_CFLAGS = $(WORKLOAD_CFLAGS)

check_PROGRAMS += tests/workloads/count_loop
tests_workloads_count_loop_SOURCES = tests/workloads/count_loop.c
tests_workloads_count_loop_LDADD = $(LIBHPC)

check_PROGRAMS += tests/workloads/empty_spans
tests_workloads_empty_spans_LDADD = $(LIBHPC)

check_PROGRAMS += tests/workloads/markers
tests_workloads_markers_SOURCES = tests/workloads/markers.c tests/workloads/fresh_pages.h
tests_workloads_markers_LDADD = $(LIBHPC)

check_PROGRAMS += tests/workloads/region_cost
tests_workloads_region_cost_LDADD = $(LIBHPC)

# Bound early, since the dynamic linker needs stack of its own.
check_PROGRAMS += tests/workloads/small_stack
tests_workloads_small_stack_LDADD = $(LIBHPC)
tests_workloads_small_stack_LDFLAGS = -Wl,-z,now

EXTRA_DIST += tests/workloads/stream.c tests/workloads/java

check_PROGRAMS += tests/workloads/many_regions
tests_workloads_many_regions_LDADD = $(LIBHPC)
check_PROGRAMS += tests/workloads/named_region
tests_workloads_named_region_LDADD = $(LIBHPC)

# At a fixed address, so that a breakpoint can be set before it starts.
check_PROGRAMS += tests/workloads/row_counts
tests_workloads_row_counts_SOURCES = tests/workloads/row_counts.c tests/workloads/fresh_pages.h
tests_workloads_row_counts_CFLAGS = $(WORKLOAD_CFLAGS)
tests_workloads_row_counts_LDFLAGS = -no-pie

check_PROGRAMS += tests/workloads/family
tests_workloads_family_SOURCES = tests/workloads/family.c tests/workloads/fresh_pages.h
tests_workloads_family_CFLAGS = $(WORKLOAD_CFLAGS)

if SIMULATOR
check_PROGRAMS += tests/workloads/known_tasks
tests_workloads_known_tasks_SOURCES = tests/workloads/known_tasks.c tests/workloads/refuse_call.h
tests_workloads_known_tasks_CFLAGS = $(WORKLOAD_CFLAGS)
endif

check_PROGRAMS += tests/workloads/two_phases
tests_workloads_two_phases_LDADD = $(LIBHPC)

check_PROGRAMS += tests/workloads/ranked_pages
tests_workloads_ranked_pages_LDADD = $(LIBHPC)

if SHIKARI
check_PROGRAMS += tests/workloads/sampled
tests_workloads_sampled_CFLAGS = $(WORKLOAD_CFLAGS)
tests_workloads_sampled_LDADD = $(LIBHPC)
tests_workloads_sampled_LDFLAGS = $(SANITIZE)

check_PROGRAMS += tests/workloads/simulated_shapes
tests_workloads_simulated_shapes_CFLAGS = $(WORKLOAD_CFLAGS)

check_PROGRAMS += tests/workloads/generated_code
tests_workloads_generated_code_CFLAGS = $(WORKLOAD_CFLAGS) -fno-omit-frame-pointer

check_PROGRAMS += tests/workloads/stack_shapes
tests_workloads_stack_shapes_CFLAGS = $(WORKLOAD_CFLAGS) -fno-omit-frame-pointer

check_PROGRAMS += tests/workloads/sample_addresses
tests_workloads_sample_addresses_CPPFLAGS = $(SHIKARI_CPPFLAGS)
tests_workloads_sample_addresses_LDADD = $(LIBSHIKARI)

check_PROGRAMS += tests/workloads/make_recording
tests_workloads_make_recording_LDADD = $(SYNTHETIC) $(LIBSHIKARI)

check_PROGRAMS += tests/workloads/faults_and_loops
tests_workloads_faults_and_loops_CFLAGS = $(WORKLOAD_CFLAGS) -fno-optimize-sibling-calls

check_PROGRAMS += tests/workloads/known_split
tests_workloads_known_split_CFLAGS = $(WORKLOAD_CFLAGS) -fno-optimize-sibling-calls

check_PROGRAMS += tests/workloads/known_profile
tests_workloads_known_profile_CPPFLAGS = $(SHIKARI_CPPFLAGS)
tests_workloads_known_profile_LDADD = $(LIBSHIKARI)

# At a fixed address, so that breakpoints can watch its variables.
check_PROGRAMS += tests/workloads/data_objects
tests_workloads_data_objects_CFLAGS = $(WORKLOAD_CFLAGS) -fno-optimize-sibling-calls -fno-PIE
tests_workloads_data_objects_LDFLAGS = -no-pie

check_PROGRAMS += tests/workloads/heap_blocks
tests_workloads_heap_blocks_CFLAGS = $(WORKLOAD_CFLAGS) -fno-optimize-sibling-calls

check_PROGRAMS += tests/workloads/heap_phases
tests_workloads_heap_phases_CFLAGS = $(AM_CFLAGS) -fno-optimize-sibling-calls
tests_workloads_heap_phases_LDADD = $(LIBHPC)

check_PROGRAMS += tests/workloads/leak_shapes
tests_workloads_leak_shapes_CFLAGS = $(WORKLOAD_CFLAGS) -fno-optimize-sibling-calls -fno-builtin

check_PROGRAMS += tests/workloads/rough_host
tests_workloads_rough_host_CFLAGS = $(WORKLOAD_CFLAGS) -fno-optimize-sibling-calls
tests_workloads_rough_host_LDADD = -ldl

check_PROGRAMS += tests/workloads/file_calls
tests_workloads_file_calls_CFLAGS = $(WORKLOAD_CFLAGS) -fno-optimize-sibling-calls

check_PROGRAMS += tests/workloads/probed_calls
tests_workloads_probed_calls_CFLAGS = $(WORKLOAD_CFLAGS) -finstrument-functions

check_PROGRAMS += tests/workloads/contended
tests_workloads_contended_SOURCES = tests/workloads/contended.cc
tests_workloads_contended_CXXFLAGS = -std=c++17 -pthread -O2 -g

check_PROGRAMS += tests/workloads/new_and_throw
tests_workloads_new_and_throw_SOURCES = tests/workloads/new_and_throw.cc
tests_workloads_new_and_throw_CXXFLAGS = -std=c++17 -finstrument-functions

check_PROGRAMS += tests/workloads/traced_spans
tests_workloads_traced_spans_CFLAGS = $(AM_CFLAGS) -finstrument-functions
tests_workloads_traced_spans_LDADD = $(LIBHPC)

check_PROGRAMS += tests/workloads/heap_errors tests/workloads/heap_uses
tests_workloads_heap_errors_CFLAGS = $(WORKLOAD_CFLAGS) -fno-builtin -U_FORTIFY_SOURCE
tests_workloads_heap_uses_CFLAGS = $(WORKLOAD_CFLAGS) -fno-builtin

check_PROGRAMS += tests/workloads/arena_noise
tests_workloads_arena_noise_CFLAGS = $(WORKLOAD_CFLAGS)
endif
