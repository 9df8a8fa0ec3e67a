#!/bin/bash
# shikari holds samples from inside the hook's spans alone, under their labels.
# shellcheck source=tests/support/own_network.sh
. "$SRCDIR/tests/support/own_network.sh"
# shellcheck source=tests/support/lib.sh
. "$SRCDIR/tests/support/lib.sh"
need_perf
[[ -x $BUILDDIR/shikari/shikari ]] || skip "shikari is not built"

# samples FUNCTION [OPTION...]
samples() {
    shikari export --format folded --weight samples "${@:2}" |
        awk -v name="$1" '$0 ~ ";" name "[; .]" { sum += $NF } END { print sum + 0 }'
}
# Small copies of the stack, so that an ordinary user's buffer holds every sample.
record=(shikari record --paused --stack-size 2048)
slack=3
if is_sanitized; then slack=30; fi

expect_status 0 "${record[@]}" -e page-faults -c 10 -- markers waste=500 \
    start=small touch=1000 stop waste=700 start=large touch=2000 stop waste=300
assert_equal "failed calls" "$(cat out)" ""
assert_equal "samples outside the spans" "$(samples outside)" 0
assert_between "samples inside" "$(samples inside)" 297 $((300 + slack))
assert_between "samples labelled small" "$(samples inside --label small)" 97 $((100 + slack))

timed "${record[@]}" -F 10000 -- markers repeat=10 [ waste=2000 start=s touch=2000 stop ] 2>err
assert_equal "time samples outside the spans" "$(samples outside)" 0
assert_between "time samples inside" "$(samples inside)" 10 $((10 * elapsed_ms))

# shellcheck disable=SC2016
"${record[@]}" -e page-faults -c 10 -- sh -c \
    'markers waste=500; monster ctl --pid $PPID start; markers touch=1000; monster ctl --pid $PPID stop; markers waste=500' 2>err
assert_between "samples outside ctl's span" "$(samples outside)" 0 1
assert_between "samples inside ctl's span" "$(samples inside)" 97 $((100 + slack))
