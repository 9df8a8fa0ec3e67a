UNIT_TESTS += tests/simulator/unit
tests_simulator_unit_SOURCES = $(UNIT_MAIN) tests/simulator/counts.c
tests_simulator_unit_LDADD = $(LIBHPC) $(CHECK_LIBS)

TESTS += \
	tests/simulator/cases.sh \
	tests/simulator/random_code.sh \
	tests/simulator/single_step.sh
CONSUMER_TESTS += \
	tests/simulator/cachegrind.sh \
	tests/simulator/programs.sh

check_PROGRAMS += tests/simulator/cases
tests_simulator_cases_SOURCES = tests/simulator/cases.c tests/simulator/cases.h \
	tests/simulator/code_cases.c tests/simulator/signal_cases.c
tests_simulator_cases_CFLAGS = $(WORKLOAD_CFLAGS)
tests_simulator_cases_LDFLAGS = $(SANITIZE)
tests_simulator_cases_LDADD = $(LIBHPC) -lm

check_PROGRAMS += tests/simulator/kernels
tests_simulator_kernels_CFLAGS = $(WORKLOAD_CFLAGS)
tests_simulator_kernels_LDADD = -lm

check_PROGRAMS += tests/simulator/random_code
tests_simulator_random_code_CFLAGS = $(WORKLOAD_CFLAGS)
tests_simulator_random_code_LDADD = $(ZYDIS_LIBS)

check_PROGRAMS += tests/simulator/stretches
tests_simulator_stretches_SOURCES = tests/simulator/stretches.cc
tests_simulator_stretches_CXXFLAGS = -std=c++17 -pthread $(SANITIZE)
tests_simulator_stretches_LDADD = $(LIBHPC)
