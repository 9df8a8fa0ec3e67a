LIBCLI = libhpc/cli/libcli.a $(LIBHPC) $(XCB_LIBS) -lm
noinst_LIBRARIES += libhpc/cli/libcli.a
libhpc_cli_libcli_a_CPPFLAGS = $(AM_CPPFLAGS) $(XCB_CFLAGS)
libhpc_cli_libcli_a_SHORTNAME = cli
libhpc_cli_libcli_a_SOURCES = \
	libhpc/cli/exit.c libhpc/cli/exit.h
libhpc_cli_libcli_a_SOURCES += libhpc/cli/svg.c libhpc/cli/svg.h libhpc/cli/chart.c libhpc/cli/chart.h libhpc/cli/chart_axis.c libhpc/cli/chart_axis.h
