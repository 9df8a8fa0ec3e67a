EXTRA_DIST += tests/pmu/check tests/pmu/guest tests/pmu/lab

# Counts that need a PMU also run natively; they skip where there is none.
TESTS += $(PMU_TESTS)
PMU_TESTS = \
	tests/pmu/multiplexing.sh \
	tests/pmu/failures.sh \
	tests/pmu/counters.sh \
	tests/pmu/counting_targets.sh \
	tests/pmu/hotplug.sh \
	tests/pmu/regions.sh \
	tests/pmu/registers.sh \
	tests/pmu/remote.sh \
	tests/pmu/selftest.sh \
	tests/pmu/monster.sh

# The programs that they run besides the tools; these are in check_PROGRAMS too.
PMU_BINARIES = \
	tests/workloads/restricted \
	examples/bandwidth \
	tests/workloads/count_loop \
	tests/workloads/empty_spans \
	tests/workloads/markers \
	tests/workloads/region_cost \
	tests/workloads/row_counts

if SHIKARI
PMU_TESTS += \
	tests/pmu/record.sh \
	tests/pmu/several_events.sh \
	tests/pmu/stacks.sh \
	tests/pmu/trace.sh
PMU_BINARIES += \
	tests/workloads/sampled \
	tests/workloads/faults_and_loops \
	tests/workloads/stack_shapes \
	tests/bench/unwind_check \
	$(preload_PROGRAMS) \
	tests/workloads/heap_blocks \
	tests/workloads/heap_errors \
	tests/workloads/rough_host \
	tests/workloads/file_calls \
	tests/workloads/probed_calls
endif

.PHONY: check-pmu pmu-stage
# Cross-builds in pmu-build/ and runs PMU_TESTS, or ONLY='tests/pmu/NAME.sh ...', in the emulator.
check-pmu:
	+@SRCDIR='$(abs_srcdir)' MAKE='$(MAKE)' bash $(srcdir)/tests/pmu/check $(or $(ONLY),$(PMU_TESTS))

# Run in the cross build: what the guest needs, laid out as in a build folder.
pmu-stage: $(BUILT_SOURCES)
	$(MAKE) $(AM_MAKEFLAGS) $(bin_PROGRAMS) $(PMU_BINARIES)
	rm -rf stage && mkdir -p stage/tests
	cp --parents $(bin_PROGRAMS) $(PMU_BINARIES) stage/
	cp -R --no-preserve=mode $(srcdir)/tests/pmu $(srcdir)/tests/bench stage/tests/
