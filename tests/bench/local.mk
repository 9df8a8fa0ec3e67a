BENCHMARKS = \
	tests/bench/counters.sh \
	tests/bench/regions.sh \
	tests/bench/short_process.sh \
	tests/bench/monster.sh \
	tests/bench/row_cost.sh

# Programs that only `make bench` builds. They link the shared library, as PAPI's is.
BENCH_BINARIES =
EXTRA_PROGRAMS += tests/bench/count_cost tests/bench/regions
tests_bench_count_cost_SOURCES = tests/bench/count_cost.c tests/bench/papi_core_pmu.c
tests_bench_count_cost_LDADD = libhpc/libhpc.la $(PAPI_LIBS)
tests_bench_count_cost_LDFLAGS = -no-install
tests_bench_regions_SOURCES = tests/bench/regions.c tests/bench/papi_core_pmu.c
tests_bench_regions_LDADD = libhpc/libhpc.la $(PAPI_LIBS)
EXTRA_PROGRAMS += tests/bench/row_cost
BENCH_BINARIES += tests/bench/row_cost
if HAVE_PAPI
BENCH_BINARIES += tests/bench/count_cost tests/bench/regions
endif

if SIMULATOR
BENCHMARKS += \
	tests/bench/simulator_speed.sh \
	tests/bench/simulator_cycles.sh
endif

if SHIKARI
BENCHMARKS += \
	tests/bench/record_stacks.sh \
	tests/bench/record_cost.sh \
	tests/bench/waits.sh \
	tests/bench/node.sh \
	tests/bench/java.sh \
	tests/bench/python.sh \
	tests/bench/unwind.sh \
	tests/bench/report.sh \
	tests/bench/import.sh \
	tests/bench/page.sh \
	tests/bench/scale.sh \
	tests/bench/simulated_samples.sh \
	tests/bench/heap_check.sh \
	tests/bench/timeline.sh \
	tests/bench/java_trace.sh \
	tests/bench/trace.sh

check_PROGRAMS += tests/bench/unwind_check
tests_bench_unwind_check_SOURCES = tests/bench/unwind_check.c tests/bench/unwind_oracle.c tests/bench/unwind_oracle.h
tests_bench_unwind_check_CPPFLAGS = $(SHIKARI_CPPFLAGS)
tests_bench_unwind_check_LDADD = $(LIBSHIKARI)
endif

.PHONY: bench
# One at a time, because they measure time.
bench: check-programs
	$(MAKE) $(AM_MAKEFLAGS) check-programs $(BENCH_BINARIES)
	@$(AM_TESTS_ENVIRONMENT) for script in $(BENCHMARKS); do \
		echo "== $$script"; bash $(srcdir)/$$script || test $$? = 77 || exit; \
	done
