#!/usr/bin/env bash
# Each folder includes only what layers.txt allows it, the tools reach perf_event through the public
# API alone, and the library exports only that API.
. "$SRCDIR/tests/support/lib.sh"
need nm

objects() { find "${@/#/$BUILDDIR/}" -name '*.o' ! -path '*/preload/*'; }
defined() { xargs nm -g --defined-only | awk 'NF == 3 { print $3 }' | sort -u; }

tools=(monster cli)
if have shikari; then tools+=(shikari); fi
objects "${tools[@]}" | xargs nm -u | awk '{ print $2 }' | sort -u >used
assert_has used '^hpc_collector_open$'
objects libhpc/base | defined >allowed
grep '^hpci_' used | comm -23 - allowed >internal
assert_equal "internals that the tools call" "$(cat internal)" ""
assert_lacks used '^pfm_'

cd "$SRCDIR"
tops=(!(tests)/local.mk)
find "${tops[@]%/*}" \( -name '*.[ch]' -o -name '*.cc' -o -name '*.[ch]pp' \) -print0 | sort -z |
    xargs -0 awk -f tests/package/layers.awk tests/package/layers.txt >"$TMP/disorder"
mapfile -t folders < <(grep -Ev '^(#|allow |deny )' tests/package/layers.txt | xargs -n 1)
for folder in "${folders[@]}"; do [[ -d $folder ]] || fail "layers.txt lists the missing $folder"; done
matches -rnE 'linux/perf_event\.h|_perf_event_open|perfmon/' --include='*.[ch]' monster shikari cli \
    examples >"$TMP/direct"
cd "$TMP"
assert_equal "what is against the order of the folders" "$(cat disorder)" ""
assert_equal "ways around the API" "$(cat direct)" ""

library=$BUILDDIR/libhpc/.libs/libhpc
[[ -e $library.so && -e $library.a ]] || skip "only one of the shared and static libraries is built"
cat "$SRCDIR"/include/hpc/*.h | sed -nE 's/^HPC_API [^(]*(hpc_[a-z_0-9]+)\(.*/\1/p' | sort >declared
nm -D --defined-only "$library.so" | awk '$2 != "A" { sub(/@.*/, "", $3); print $3 }' | sort >exported
assert_has declared '^hpc_collector_open$'
diff declared exported || fail "the headers and the exports differ"
echo "$library.a" | defined | matches -Ev '^(hpci?_|__)' >strays
assert_equal "names that could clash in a static link" "$(cat strays)" ""
