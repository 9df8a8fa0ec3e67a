LIBCLI = libhpc/cli/libcli.a $(LIBHPC) $(XCB_LIBS) -lm
noinst_LIBRARIES += libhpc/cli/libcli.a
libhpc_cli_libcli_a_CPPFLAGS = $(AM_CPPFLAGS) $(XCB_CFLAGS)
libhpc_cli_libcli_a_SHORTNAME = cli
libhpc_cli_libcli_a_SOURCES = \
	libhpc/cli/chart.c libhpc/cli/chart.h libhpc/cli/chart_axis.c libhpc/cli/chart_axis.h \
	libhpc/cli/exit.c libhpc/cli/exit.h libhpc/cli/global_key.c libhpc/cli/global_key.h \
	libhpc/cli/hotkeys.c libhpc/cli/hotkeys.h libhpc/cli/key_name.c libhpc/cli/key_name.h \
	libhpc/cli/options.c libhpc/cli/options.h libhpc/cli/output.c libhpc/cli/output.h \
	libhpc/cli/session.c libhpc/cli/session.h libhpc/cli/signals.c libhpc/cli/signals.h \
	libhpc/cli/spans.c libhpc/cli/spans.h libhpc/cli/status.c libhpc/cli/status.h \
	libhpc/cli/steering.c libhpc/cli/steering.h libhpc/cli/svg.c libhpc/cli/svg.h \
	libhpc/cli/syntax.c libhpc/cli/syntax.h libhpc/cli/terminal.c libhpc/cli/terminal.h
