#!/usr/bin/env bash
# The tools reach perf_event through the public API alone, and the library exports only that API.
. "$SRCDIR/tests/support/lib.sh"
need nm

objects() { find "${@/#/$BUILDDIR/}" -name '*.o' ! -path '*/preload/*' 2>/dev/null || true; }
defined() { xargs nm -g --defined-only | awk 'NF == 3 { print $3 }' | sort -u; }

objects monster shikari cli | xargs nm -u | awk '{ print $2 }' | sort -u >used
assert_has used '^hpc_collector_open$'
objects libhpc/base | defined >allowed
grep '^hpci_' used | comm -23 - allowed >internal
assert_equal "internals that the tools call" "$(cat internal)" ""
assert_lacks used '^pfm_'

cd "$SRCDIR"
grep -rnE 'linux/perf_event\.h|_perf_event_open|perfmon/' --include='*.[ch]' monster shikari cli \
    examples >"$TMP/direct" || true
grep -rnE '#include "(libhpc/)?(kernel|machine|event|formula|target|count|region|collect|sample|remote)/' \
    --include='*.[ch]' monster shikari cli examples >>"$TMP/direct" || true
cd "$TMP"
assert_equal "ways around the API" "$(cat direct)" ""

library=$BUILDDIR/libhpc/.libs/libhpc
[[ -e $library.so && -e $library.a ]] || skip "only one of the shared and static libraries is built"
cat "$SRCDIR"/include/hpc/*.h | sed -nE 's/^HPC_API [^(]*(hpc_[a-z_0-9]+)\(.*/\1/p' | sort >declared
nm -D --defined-only "$library.so" | awk '$2 != "A" { sub(/@.*/, "", $3); print $3 }' | sort >exported
diff declared exported || fail "the headers and the exports differ"
echo "$library.a" | defined | grep -Ev '^(hpci?_|__)' >strays || true
assert_equal "names that could clash in a static link" "$(cat strays)" ""
