UNIT_TESTS += tests/monster/unit
tests_monster_unit_SOURCES = $(UNIT_MAIN) \
	tests/monster/rows.c \
	tests/monster/statistics.c
tests_monster_unit_LDADD = $(LIBMONSTER) $(CHECK_LIBS)
TESTS += \
	tests/monster/compare.sh \
	tests/monster/import.sh \
	tests/monster/list_info.sh \
	tests/monster/labels.sh \
	tests/monster/regions.sh \
	tests/monster/registers.sh \
	tests/monster/repeats.sh \
	tests/monster/run.sh \
	tests/monster/selftest.sh \
	tests/monster/show.sh \
	tests/monster/simulate.sh \
	tests/monster/simulate_compare.sh \
	tests/monster/sqlite.sh \
	tests/monster/sums.sh \
	tests/monster/terminal.sh
CONSUMER_TESTS += \
	tests/monster/import_vendors.sh

check_PROGRAMS += tests/monster/plan_names
tests_monster_plan_names_SOURCES = tests/monster/plan_names.c
tests_monster_plan_names_LDADD = $(LIBHPC)
EXTRA_DIST += tests/monster/import_vendors.py

check_PROGRAMS += tests/monster/stand_in_registers
tests_monster_stand_in_registers_LDADD = $(LIBMONSTER)
tests_monster_stand_in_registers_LDFLAGS = -Wl,--wrap=hpci_read_file

if HAVE_XCB_WINDOWS
check_PROGRAMS += tests/workloads/draw_rectangles
tests_workloads_draw_rectangles_CFLAGS = $(WORKLOAD_CFLAGS) $(XCB_WINDOWS_CFLAGS)
tests_workloads_draw_rectangles_LDADD = -lxcb
CONSUMER_TESTS += tests/monster/windows.sh
endif
