monster_libmonster_a_SOURCES += \
	monster/registers/arm.c monster/registers/arm.h \
	monster/registers/change.c monster/registers/change.h \
	monster/registers/cpus.c monster/registers/cpus.h \
	monster/registers/definitions.c monster/registers/definitions.h \
	monster/registers/guard.c monster/registers/guard.h \
	monster/registers/readings.c monster/registers/readings.h \
	monster/registers/show.c monster/registers/show.h \
	monster/registers/x86.c monster/registers/x86.h
