# What a unit test adds to its sources: its main, a stand-in kernel, and work with known counts.
UNIT_MAIN = tests/support/main.c tests/support/unit.h
FAKE_KERNEL = tests/support/fake_kernel.c tests/support/fake_kernel.h \
	tests/support/fake_rules.c tests/support/fake_rules.h
COUNTING = tests/support/counting.c tests/support/counting.h

if SHIKARI
# Recordings made to order: link $(SYNTHETIC) in a unit test, or run make_recording in a script.
SYNTHETIC = tests/support/libsynthetic.a
check_LIBRARIES += tests/support/libsynthetic.a
tests_support_libsynthetic_a_SOURCES = tests/support/synthetic.c tests/support/synthetic.h
endif
