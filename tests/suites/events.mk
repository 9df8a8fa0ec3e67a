# Stand-in machines and a kernel for them: add to a unit test's sources.
FAKE_KERNEL = tests/unit/fake_kernel.c tests/unit/fake_kernel.h

if HAVE_CHECK
TESTS += tests/unit/events
check_PROGRAMS += tests/unit/events
tests_unit_events_SOURCES = $(UNIT_MAIN) $(FAKE_KERNEL) tests/unit/events_machines.c
tests_unit_events_LDADD = $(LIBHPC) $(CHECK_LIBS)
endif
