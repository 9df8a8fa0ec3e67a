dnl Each macro sets NAME_LIBS, the shell variable have_NAME and, when found, the C macro HAVE_NAME.

dnl HPC_OPTIONAL_MODULE(NAME, PKG-CONFIG MODULES)
AC_DEFUN([HPC_OPTIONAL_MODULE], [
    PKG_CHECK_MODULES([$1], [$2],
        [have_$1=yes; AC_DEFINE([HAVE_$1], [1], [Define if $2 is available.])], [have_$1=no])
    dnl Warnings in other people's headers are not ours to mend.
    $1_CFLAGS=`echo " $[]$1_CFLAGS" | sed 's/ -I/ -isystem /g; s/ -D_[[A-Z]]*_SOURCE[[=0-9]]*//g'`
])

dnl HPC_OPTIONAL_LIBRARY(NAME, HEADER, LIBRARY, FUNCTION), for libraries with no pkg-config file
AC_DEFUN([HPC_OPTIONAL_LIBRARY], [
    have_$1=no
    AC_CHECK_HEADER([$2], [AC_CHECK_LIB([$3], [$4], [
        have_$1=yes
        $1_LIBS=-l$3
        AC_DEFINE([HAVE_$1], [1], [Define if lib$3 is available.])])])
    AC_SUBST([$1_LIBS])
])

dnl HPC_OPTIONAL_JDK: the headers of the JDK in JAVA_HOME, or else of the one that javac is from
AC_DEFUN([HPC_OPTIONAL_JDK], [
    AC_ARG_VAR([JAVA_HOME], [the JDK whose headers the Java agent is built with])
    hpc_jdk=${JAVA_HOME:-`command -v javac | xargs -r -d '\n' readlink -f | sed 's,/bin/javac$,,'`}
    JVMTI_CFLAGS="-isystem '$hpc_jdk/include' -isystem '$hpc_jdk/include/linux'"
    AC_MSG_CHECKING([for the headers of JDK 17 or later])
    AS_IF([grep -q 'version: \(1[[7-9]]\|[[2-9]][[0-9]]\)\.' "$hpc_jdk/include/jvmti.h" 2>/dev/null],
          [have_JVMTI=yes; AC_DEFINE([HAVE_JVMTI], [1], [Define if the Java agent is built.])],
          [have_JVMTI=no JVMTI_CFLAGS=])
    AC_MSG_RESULT([$have_JVMTI])
    AC_SUBST([JVMTI_CFLAGS])
])

dnl The last argument of the two below is the Debian package to name when it is missing.
AC_DEFUN([HPC_REQUIRE_MODULE], [
    HPC_OPTIONAL_MODULE([$1], [$2])
    AS_IF([test "$have_$1" = no], [hpc_missing="$hpc_missing $3"])
])

AC_DEFUN([HPC_REQUIRE_LIBRARY], [
    HPC_OPTIONAL_LIBRARY([$1], [$2], [$3], [$4])
    AS_IF([test "$have_$1" = no], [hpc_missing="$hpc_missing $5"])
])

dnl Names everything that is missing at once, so that one install is enough.
AC_DEFUN([HPC_STOP_IF_MISSING], [
    AS_IF([test -n "$hpc_missing"], [AC_MSG_ERROR([missing libraries, by their Debian names:$hpc_missing
With --disable-shikari, only libpfm4-dev and libjansson-dev are needed.])])
])
