monster_libmonster_a_SOURCES += \
	monster/commands/commands.h \
	monster/commands/compare.c \
	monster/commands/ctl.c \
	monster/commands/dispatch.c \
	monster/commands/import.c \
	monster/commands/info.c \
	monster/commands/list.c \
	monster/commands/registers.c \
	monster/commands/run.c \
	monster/commands/selftest.c \
	monster/commands/show.c \
	monster/commands/windows.c
