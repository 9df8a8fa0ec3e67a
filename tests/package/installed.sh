#!/usr/bin/env bash
# Run by `make installcheck`: the installed files work alone, and programs build against them.
. "$SRCDIR/tests/support/lib.sh"
: "${PREFIX:?}" "${LIBDIR:?}" "${MANDIR:?}" "${DOCDIR:?}"
need_perf

PATH=$PREFIX/bin:${PATH#*"$WORKLOADS":}
export PKG_CONFIG_PATH=$LIBDIR/pkgconfig LD_LIBRARY_PATH=$LIBDIR
cp "$DOCDIR"/examples/* .
read -ra flags < <(pkg-config --cflags --libs libhpc)
read -ra static_flags < <(pkg-config --static --cflags --libs libhpc)

# With the build and the sources covered, where this user may mount.
alone() {
    if unshare -m true 2>/dev/null; then
        # shellcheck disable=SC2016
        unshare -m sh -c 'for folder in "$BUILDDIR" "$SRCDIR"/libhpc "$SRCDIR"/monster "$SRCDIR"/shikari
            do mount -t tmpfs none "$folder" || exit; done; exec "$@"' - "$@"
    else
        "$@"
    fi
}

for header in "$PREFIX"/include/hpc/*.h; do
    $CC -std=c99 -pedantic -Wall -Wextra -Werror -I"$PREFIX/include" -fsyntax-only -include "$header" \
        -x c - <<<'int x;'
    $CXX -std=c++11 -pedantic -Wall -Wextra -Wshadow -Werror -I"$PREFIX/include" -fsyntax-only \
        -include "$header" -x c++ /dev/null
done

for example in !(papi-*|likwid-*).c; do $CC -O2 "$example" "${flags[@]}" -lm -ldl -pthread -o "${example%.c}"; done
$CC -static bracket.c "${static_flags[@]}" -o static-bracket 2>/dev/null ||
    $CC bracket.c -I"$PREFIX/include" "$LIBDIR/libhpc.a" -lpfm -o static-bracket
for program in bracket static-bracket; do
    expect_status 0 alone "./$program"
    assert_has out 'task-clock'
done

if has_simulator; then
    HPC_SIMULATE=1 expect_status 0 alone ./bracket instructions
    assert_has out '^instructions +[0-9,]+ +simulated'
    expect_status 0 alone monster --simulate -s cpi -- true
    assert_has err '^Simulated: cpi'
fi

expect_status 0 alone monster -s fault-rate --format csv -o - -- true
assert_has out 'fault-rate'
if have shikari; then
    expect_status 0 alone shikari record --preset allocations -- ls
    expect_status 0 alone shikari export -o report.html
    assert_has report.html 'function drawPage'
    expect_status 0 alone shikari record --preset heap-check -- ls
    assert_has err 'No heap errors were found'
    if grep -q 'define HAVE_JVMTI' "$BUILDDIR/config.h"; then
        expect_status 0 alone shikari record --jit -- printenv JAVA_TOOL_OPTIONS
        assert_has out 'agentpath:.*/shikari-java\.so'
    fi
fi

if [[ -d $MANDIR/man3 ]]; then
    nm -D --defined-only "$LIBDIR/libhpc.so" | sed -n 's/.* T \(hpc_[a-z_0-9]*\).*/\1/p' >functions
    assert_has functions '^hpc_counters_open$'
    while read -r function; do
        assert_has "$MANDIR/$(cut -d' ' -f2 "$MANDIR/man3/$function.3")" "$function\("
    done <functions
    assert_has "$MANDIR/man1/monster.1" 'fail.?-above'
    for page in "$MANDIR"/man1/{monster,shikari}.1; do assert_has "$page" SYNOPSIS; done
    assert_has "$MANDIR/man7/shikari-waits.7" 'waker'
    grep -ohE '\b(hpc_|libhpc|monster|shikari)[a-z_.-]*\([1357]\)' -r "$MANDIR" | sort -u >references
    while IFS='()' read -r name section _; do
        [[ -e $MANDIR/man$section/$name.$section ]] || fail "there is no man page $name($section)"
    done <references
else
    skip_part "no man pages were installed"
fi

# snippet LANGUAGE [PAGE]: the commands and build files that the manual shows.
snippet() { sed -n "/^\`\`\`$1\$/,/^\`\`\`\$/ { /^\`/!p }" "$SRCDIR/doc/guide/${2-installing}.md"; }

snippet sh other-tools >relink.sh
expect_status 0 alone bash -e relink.sh
assert_equal "reports of relinked programs" "$(grep -Ec '^harmonic +1 ' err)" 2
$CC -M "${flags[@]}" -MG -x c - <<<'#include <papi.h>' >headers
assert_has headers 'papi\.h'
assert_lacks headers 'hpc/compat'
if have gfortran && have python3; then
    snippet sh languages >languages.sh
    expect_status 0 alone bash -e languages.sh
    for region in 'sort 1000' triad count; do assert_has err "^$region +[0-9]+ "; done
    PYTHONPATH=$(pkg-config --variable=pythondir libhpc) LD_LIBRARY_PATH='' python3 -c 'import hpc'
else
    skip_part "gfortran or python3 is not installed"
fi

cp bracket.c app.c
if have cmake; then
    snippet cmake >CMakeLists.txt
    cmake -B by-cmake >cmake.log
    MAKEFLAGS='' cmake --build by-cmake >>cmake.log
    by-cmake/app >/dev/null
else
    skip_part "cmake is not installed"
fi
if have meson; then
    snippet meson >meson.build
    meson setup by-meson >meson.log
    meson compile -C by-meson >>meson.log
    by-meson/app >/dev/null
else
    skip_part "meson is not installed"
fi
