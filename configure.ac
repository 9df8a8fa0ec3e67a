AC_PREREQ([2.69])
AC_INIT([libhpc], [0.1.0])
AC_CONFIG_SRCDIR([include/hpc/hpc.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIR([m4])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([1.15 foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_PROG_CXX
AM_PROG_AS
AC_PROG_AWK
AC_PROG_LN_S
AM_PROG_AR
: "${ARFLAGS=cr}" "${AR_FLAGS=cr}"
AC_SUBST([ARFLAGS])
LT_INIT
PKG_PROG_PKG_CONFIG

AS_CASE([$host], [x86_64-*linux* | aarch64-*linux*], [],
        [AC_MSG_ERROR([libhpc runs on Linux, on x86-64 and arm64; this is $host])])

AS_CASE([$prefix$exec_prefix$libdir], [*' '*],
        [AC_MSG_ERROR([libtool and LD_PRELOAD cannot take a path with a space; give --prefix a symbolic link to it])])

dnl One set of position-independent objects serves the shared and the static library.
AS_IF([test "$enable_shared" = yes], [COMPILE_ONCE=--tag=disable-static])
AC_SUBST([COMPILE_ONCE])

dnl Older compilers give false alarms under the strict ones, so users' builds leave them out.
WARNINGS="-Wall -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wold-style-definition \
-Wformat=2 -Wvla -Wundef -Wwrite-strings -Wpointer-arith"
AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [strict warnings, as errors])])
AS_IF([test "$enable_werror" = yes],
      [WARNINGS="$WARNINGS -Wextra -Wconversion -Wno-sign-conversion -Werror"])
AC_SUBST([WARNINGS])

AC_ARG_ENABLE([sanitize],
    [AS_HELP_STRING([--enable-sanitize=LIST],
                    [build the library, tools and unit tests with -fsanitize=LIST])],
    [SANITIZE="-fsanitize=$enableval -fno-sanitize-recover=all -fno-omit-frame-pointer"])
AC_SUBST([SANITIZE])

dnl A library of its own before glibc 2.34.
AC_SEARCH_LIBS([dladdr], [dl])

HPC_REQUIRE_LIBRARY([PFM], [perfmon/pfmlib.h], [pfm], [pfm_initialize], [libpfm4-dev])
HPC_REQUIRE_MODULE([JANSSON], [jansson], [libjansson-dev])

AC_ARG_ENABLE([shikari],
    [AS_HELP_STRING([--disable-shikari], [build only the library and monster])],
    [], [enable_shikari=yes])
AS_IF([test "$enable_shikari" = yes], [
    HPC_REQUIRE_MODULE([DW], [libdw libelf], [libdw-dev])
    HPC_REQUIRE_MODULE([ZSTD], [libzstd], [libzstd-dev])
    HPC_REQUIRE_MODULE([ZLIB], [zlib], [zlib1g-dev])
    HPC_REQUIRE_LIBRARY([IBERTY], [libiberty/demangle.h], [iberty], [rust_demangle],
                        [libiberty-dev])
    HPC_OPTIONAL_MODULE([LZMA], [liblzma])
    HPC_OPTIONAL_MODULE([CAPSTONE], [capstone])
    HPC_OPTIONAL_MODULE([NCURSES], [ncursesw])
    HPC_OPTIONAL_MODULE([TRACEEVENT], [libtraceevent])
    HPC_OPTIONAL_JDK
])
HPC_OPTIONAL_LIBRARY([ZYDIS], [Zydis/Zydis.h], [Zydis], [ZydisDecoderDecodeFull])
HPC_OPTIONAL_MODULE([XCB], [xcb xcb-keysyms])
HPC_OPTIONAL_MODULE([XCB_WINDOWS], [xcb xcb-res xcb-damage xcb-shape])
HPC_OPTIONAL_MODULE([CHECK], [check])
HPC_OPTIONAL_LIBRARY([PAPI], [papi.h], [papi], [PAPI_hl_region_begin])
HPC_STOP_IF_MISSING

dnl A tarball has the man pages; a clone needs lowdown to make them.
AC_CHECK_PROG([have_man_pages], [lowdown], [yes], [no])
AS_IF([test -f "$srcdir/doc/man/hpc_common.3"], [have_man_pages=yes])
AC_SUBST([LOWDOWN], [lowdown])

have_simulator=no
AS_IF([test "$host_cpu,$have_ZYDIS" = x86_64,yes],
      [have_simulator=yes; AC_DEFINE([HAVE_SIMULATOR], [1], [Define if the simulator is built.])])

AM_CONDITIONAL([SIMULATOR], [test "$have_simulator" = yes])
AM_CONDITIONAL([SHIKARI], [test "$enable_shikari" = yes])
AM_CONDITIONAL([HAVE_NCURSES], [test "$have_NCURSES" = yes])
AM_CONDITIONAL([HAVE_JVMTI], [test "$have_JVMTI" = yes])
AM_CONDITIONAL([HAVE_XCB_WINDOWS], [test "$have_XCB_WINDOWS" = yes])
AM_CONDITIONAL([MAN_PAGES], [test "$have_man_pages" = yes])
AM_CONDITIONAL([HAVE_CHECK], [test "$have_CHECK" = yes])
AM_CONDITIONAL([HAVE_PAPI], [test "$have_PAPI" = yes])

AC_CONFIG_FILES([Makefile libhpc/libhpc.pc])
AC_OUTPUT

AC_MSG_NOTICE([

  libhpc $PACKAGE_VERSION for $host_cpu, to be installed in $prefix

  library and monster                             yes
    global hotkey (libxcb-keysyms1-dev)           $have_XCB
    windows (libxcb-{res0,damage0,shape0}-dev)    $have_XCB_WINDOWS
    simulator, on x86-64 (libzydis-dev)           $have_simulator
  shikari                                         $enable_shikari
    x86-64 disassembly (libzydis-dev)             ${have_ZYDIS-no}
    arm64 disassembly (libcapstone-dev)           ${have_CAPSTONE-no}
    MiniDebugInfo (liblzma-dev)                   ${have_LZMA-no}
    browser (libncurses-dev)                      ${have_NCURSES-no}
    tracepoint fields (libtraceevent-dev)         ${have_TRACEEVENT-no}
    Java agent (default-jdk-headless)             ${have_JVMTI-no}
  man pages (lowdown)                             $have_man_pages
  unit tests (check)                              $have_CHECK
  benchmarks beside PAPI (libpapi-dev)            $have_PAPI
])
