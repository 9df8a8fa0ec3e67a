# shellcheck shell=sh
# Stacks on arm64 (or on this machine's PMU): exact frames, signal frames, JIT code, the vDSO.
. "$SRCDIR/tests/pmu/lib.sh"

shikari record -e page-faults -c 1 -- stack_shapes plain inlined signal callback thread realigned \
    bare jit deep >/dev/null 2>err || fail "$(cat err)"
shikari export --format=folded --weight samples >folded
for path in plain\;touch inlined\;outer_inline\;inner_inline\;touch 'signalled;.*;handler;touch' \
    'callback;.*;compare;touch' realigned\;touch bare\;bare_store 'jitted;\[jit\];touch' \
    'deep;(descend;){50}touch'; do
    assert_has folded "^_start;.*;main;$path 1[0-2]\$"
done
assert_has folded '^[^[].*;thread_main;touch 1[0-2]$'

"$BUILDDIR/tests/bench/unwind_check" compare 2000 stack_shapes clock stub >figures
figure() { tr ' ' '\n' <figures | sed -n "s/^$1=//p"; }
assert_between "complete stacks, %" "$(figure complete)" 98 100
assert_between "stacks that agree with libdw, %" "$(figure agree)" 99 100
