# Recordings made to order: link $(SYNTHETIC) in a unit test, or run make-recording in a script.
SYNTHETIC = tests/unit/libsynthetic.a
check_LIBRARIES += tests/unit/libsynthetic.a
tests_unit_libsynthetic_a_SOURCES = tests/unit/synthetic.c tests/unit/synthetic.h

check_PROGRAMS += tests/workloads/make-recording
tests_workloads_make_recording_LDADD = $(SYNTHETIC) $(LIBSHIKARI)
