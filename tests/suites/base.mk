if HAVE_CHECK
TESTS += tests/unit/base
check_PROGRAMS += tests/unit/base
tests_unit_base_SOURCES = $(UNIT_MAIN) tests/unit/base_containers.c tests/unit/base_text.c \
	tests/unit/base_maps_line.c
tests_unit_base_LDADD = $(LIBHPC) $(CHECK_LIBS)
endif
