monster_libmonster_a_SOURCES += \
	monster/import/event_record.c monster/import/event_record.h \
	monster/import/expression.c monster/import/expression.h \
	monster/import/files.c monster/import/files.h \
	monster/import/formats.h \
	monster/import/import.c monster/import/import.h \
	monster/import/mapfile.c monster/import/mapfile.h \
	monster/import/perfmon.c \
	monster/import/pmu_events.c \
	monster/import/telemetry.c \
	monster/import/write.c monster/import/write.h
