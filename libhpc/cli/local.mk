LIBCLI = libhpc/cli/libcli.a $(LIBHPC) $(XCB_LIBS) -lm
noinst_LIBRARIES += libhpc/cli/libcli.a
libhpc_cli_libcli_a_CPPFLAGS = $(AM_CPPFLAGS) $(XCB_CFLAGS)
libhpc_cli_libcli_a_SHORTNAME = cli
libhpc_cli_libcli_a_SOURCES = \
	libhpc/cli/exit.c libhpc/cli/exit.h
