TESTS =
TEST_EXTENSIONS = .sh
SH_LOG_COMPILER = bash
AM_TESTS_ENVIRONMENT = export SRCDIR='$(abs_srcdir)' BUILDDIR='$(abs_builddir)' CC='$(CC)' \
	CXX='$(CXX)' SANITIZE='$(SANITIZE)';

# A unit test lists $(UNIT_MAIN) among its sources and links $(CHECK_LIBS).
UNIT_MAIN = tests/unit/main.c tests/unit/unit.h

# Programs whose counts and stacks are known beforehand: a sanitizer would change both.
WORKLOAD_CFLAGS = -std=gnu11 -pthread $(WARNINGS) -O2 -g

# Scripts that the suites add to. Each list has the make target of its name.
PMU_TESTS =
CONSUMER_TESTS =
BENCHMARKS =
# Programs that only `make bench` builds; list them in EXTRA_PROGRAMS too.
BENCH_BINARIES =
# Programs that PMU_TESTS run besides the tools; they are in check_PROGRAMS too.
PMU_BINARIES =

# A folder that the build also has is not named whole: its logs would come along.
EXTRA_DIST += \
	tests/fixtures tests/fuzz tests/pmu/check tests/pmu/guest tests/pmu/lab \
	$(wildcard $(srcdir)/tests/*/*.sh $(srcdir)/tests/cli/*.py)

# Counts that need a PMU also run natively; they skip where there is none.
TESTS += $(PMU_TESTS)

include tests/suites/base.mk
include tests/suites/events.mk
include tests/suites/counters.mk
include tests/suites/control.mk
include tests/suites/monster.mk
include tests/suites/package.mk
if SHIKARI
include tests/suites/record.mk
include tests/suites/code.mk
include tests/suites/profile.mk
include tests/suites/pictures.mk
include tests/suites/trace.mk
endif

.PHONY: check-pmu pmu-stage check-programs check-consumers bench
check-programs: all
	$(MAKE) $(AM_MAKEFLAGS) $(check_LIBRARIES) $(check_LTLIBRARIES) $(check_PROGRAMS)

# Tests that need large programs of other projects: browsers, X servers, MPI, JVMs.
check-consumers:
	$(MAKE) $(AM_MAKEFLAGS) check TESTS='$(CONSUMER_TESTS)' TEST_SUITE_LOG=consumers.log

# One at a time, because they measure time.
bench: check-programs
	$(MAKE) $(AM_MAKEFLAGS) check-programs $(BENCH_BINARIES)
	@$(AM_TESTS_ENVIRONMENT) for script in $(BENCHMARKS); do \
		echo "== $$script"; bash $(srcdir)/$$script || test $$? = 77 || exit; \
	done

# Cross-builds in pmu-build/ and runs PMU_TESTS, or ONLY='tests/pmu/NAME.sh ...', in the emulator.
check-pmu:
	+@SRCDIR='$(abs_srcdir)' MAKE='$(MAKE)' bash $(srcdir)/tests/pmu/check $(or $(ONLY),$(PMU_TESTS))

# Run in the cross build: what the guest needs, laid out as in a build folder.
pmu-stage: $(BUILT_SOURCES)
	$(MAKE) $(AM_MAKEFLAGS) $(bin_PROGRAMS) $(PMU_BINARIES)
	rm -rf stage && mkdir -p stage/tests
	cp --parents $(bin_PROGRAMS) $(PMU_BINARIES) stage/
	cp -R --no-preserve=mode $(srcdir)/tests/pmu $(srcdir)/tests/bench stage/tests/

clean-local:
	rm -rf oldest-build pmu-build stage fuzz libhpc.abi
