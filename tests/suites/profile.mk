# Recordings made to order: link $(SYNTHETIC) in a unit test, or run make-recording in a script.
SYNTHETIC = tests/unit/libsynthetic.a
check_LIBRARIES += tests/unit/libsynthetic.a
tests_unit_libsynthetic_a_SOURCES = tests/unit/synthetic.c tests/unit/synthetic.h

check_PROGRAMS += tests/workloads/make-recording
tests_workloads_make_recording_LDADD = $(SYNTHETIC) $(LIBSHIKARI)

if HAVE_CHECK
TESTS += tests/unit/profile
check_PROGRAMS += tests/unit/profile
tests_unit_profile_SOURCES = $(UNIT_MAIN) tests/unit/store_round_trip.c tests/unit/store_damage.c \
	tests/unit/analyze_mining.c tests/unit/analyze_properties.c tests/unit/analyze_pairing.c
tests_unit_profile_LDADD = $(SYNTHETIC) $(LIBSHIKARI) $(CHECK_LIBS)
endif

check_PROGRAMS += tests/workloads/known_split
tests_workloads_known_split_CFLAGS = $(WORKLOAD_CFLAGS) -fno-optimize-sibling-calls

TESTS += tests/cli/report_views.sh tests/cli/report_files.sh tests/cli/report_real.sh \
	tests/cli/compare_merge.sh tests/cli/limits.sh tests/cli/faults.sh
BENCHMARKS += tests/bench/report.sh tests/bench/scale.sh
