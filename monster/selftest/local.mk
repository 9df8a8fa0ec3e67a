monster_libmonster_a_SOURCES += \
	monster/selftest/checks.c \
	monster/selftest/checks.h \
	monster/selftest/fixture.c \
	monster/selftest/loops.c \
	monster/selftest/loops.h \
	monster/selftest/measure.c \
	monster/selftest/mechanisms.c \
	monster/selftest/report.c \
	monster/selftest/results.c \
	monster/selftest/run.c \
	monster/selftest/selftest.h \
	monster/selftest/workloads.c \
	monster/selftest/workloads.h
