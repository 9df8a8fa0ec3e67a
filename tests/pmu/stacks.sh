# shellcheck shell=sh
# Stacks on arm64 (or on this machine's PMU): exact frames, signal frames, JIT code, the vDSO.
. "$SRCDIR/tests/pmu/lib.sh"

# An ordinary user's buffer would not hold a burst of faults with whole stack copies.
set --
if ! is_root; then
    set -- --stack-size 8192
    awk -v cpus="$(nproc --all)" '/^Max locked/ { exit $4 != "unlimited" && $4 < cpus * 2^22 }' \
        /proc/self/limits || skip "the locked-memory limit is too low to keep every sample"
fi
shikari record -e page-faults -c 1 "$@" -- stack_shapes plain inlined signal callback thread \
    realigned bare jit deep >/dev/null 2>err || fail "$(cat err)"
shikari export --format=folded --weight samples >folded
for path in plain\;touch inlined\;outer_inline\;inner_inline\;touch 'signalled;.*;handler;touch' \
    'callback;.*;compare;touch' realigned\;touch bare\;bare_store 'jitted;\[jit\];touch' \
    'deep;(descend;){50}touch'; do
    assert_has folded "^_start;.*;main;$path 1[0-2]\$"
done
assert_has folded '^[^[].*;thread_main;touch 1[0-2]$'

# The arm64 vDSO has no unwind table, and libdw skips a caller above it, so it is no judge there.
shikari record -q -e cpu-clock -F 2000 -- stack_shapes clock
shikari export --format=folded --weight samples >folded
assert_between "vDSO samples under their callers, %" "$(awk '/clock_gettime/ { all += $NF }
    /^_start;.*;main;read_clock;/ && /clock_gettime/ { right += $NF }
    END { print 100 * right / all }' folded)" 98 100

"$BUILDDIR/tests/bench/unwind_check" compare 2000 stack_shapes stub >figures
figure() { tr ' ' '\n' <figures | sed -n "s/^$1=//p"; }
assert_between "complete stacks, %" "$(figure complete)" 98 100
assert_between "stacks with tables that agree with libdw, %" "$(figure tabled)" 99 100
