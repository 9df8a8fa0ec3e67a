#!/bin/bash
# shikari record: what it says when it cannot record, or cannot record everything.
# shellcheck source=tests/support/record.sh
. "$SRCDIR/tests/support/record.sh"

expect_status 7 shikari record -- sh -c 'exit 7'
# shellcheck disable=SC2016
expect_status 139 shikari record -- sh -c 'sampled busy 50; ulimit -c 0; kill -SEGV $$'
assert_between "samples before the crash" "$(weigh spin samples)" 30 150
cp shikari.data before

# refuses STATUS MESSAGE ARGUMENT...: and the last recording stays.
refuses() {
    expect_status "$1" shikari record "${@:3}"
    assert_has err "$2"
    cmp -s shikari.data before || fail "'${*:3}' replaced the recording"
}
refuses 127 'no-such-program' -- no-such-program
refuses 125 'page-faults' -e page-falts -- true
refuses 125 'monster' -e resident-memory -- true
refuses 125 'one of them' -c 10 -F 10 -- true
refuses 125 'no frequency' -F fast -- true
refuses 125 'no size' --stack-size -1 -- true
refuses 125 'always recorded' -g -- true
refuses 125 'needs a value' --window
refuses 125 'did you mean waits' --preset wait -- true
refuses 125 'leave out -e' --preset waits -e cycles -- true
refuses 125 'jcmd' --jit -p $$
has_pmu || refuses 125 'hardware counters' --preset cache-misses -- true
expect_status 125 shikari record -o /dev/full -- true
assert_has err 'space|full'

mkdir -p config/libhpc
printf 'mine = no-such-event | page-faults\n  period: 100\n  description: my own\n' \
    >config/libhpc/presets
shikari record --list-presets >out
for preset in time cache-misses branch-misses tlb-misses stalls floating-point alignment-faults \
    page-faults waits; do assert_has out "^$preset "; done
assert_has out '^mine +page-faults +my own'
has_pmu || assert_has out '^cache-misses +unavailable'
shikari record -q --stack-size 8k --preset mine -- sampled faults
assert_between "samples of a user's preset" "$(weigh touch_many samples)" 58 62

shikari record --paused -- sampled busy 20 2>err
assert_has err 'never started'

# The recorder stands still during the burst, so its buffer overflows.
# shellcheck disable=SC2016
shikari record -e page-faults -c 1 --buffer-size 256k -- \
    sh -c 'kill -STOP $PPID; sampled faults; kill -CONT $PPID' 2>err
lost=$(sed -nE 's/.* ([0-9,]+) of [0-9,]+ samples .* lost.*/\1/p' err | tr -d ,)
# A sanitizer takes faults of its own.
assert_between "lost samples" "$lost" 7000 "$(if is_sanitized; then echo 20000; else echo 9000; fi)"

shikari record -- sampled forks 300 2>err
assert_has err 'CPU time'
assert_has err ' -a'
shikari record --stack-size 64 -- sampled varied 50 2>err
assert_has err 'stacks'

# What was written before a kill has names.
shikari record -q -- sh -c 'echo $$ >own; exec sampled busy 60000' >/dev/null &
recorder=$!
end_at_exit "$recorder"
wait_for test -s own
end_at_exit "$(<own)"
wait_for weighs_at_least 100 'main;.*spin' samples
kill -KILL "$recorder" "$(<own)"
expect_status 3 shikari report
assert_has out spin

if (($(paranoid) != 2)); then
    skip_part "perf_event_paranoid is not 2"
    exit 0
fi
lend_to_user shikari sampled
as_user shikari record -- dd if=/dev/zero of=/dev/null bs=1M count=2000 status=none 2>err
assert_has err 'kernel'
assert_has err 'paranoid'
# The kernel's allowance is for each user, and tests that run beside this one draw on it.
USER_ID=$((61000 + $$ % 4000)) wait_for \
    as_user sh -c 'ulimit -l 0; exec shikari record -q -o tight.data -- sampled busy 200' >/dev/null
assert_between "samples with no locked memory" "$(weigh 'main;.*spin' samples -i user/tight.data)" 20 400
expect_status 125 as_user shikari record -e context-switches -- true
assert_has err 'paranoid'
expect_status 125 as_user shikari record -a -- true
assert_has err 'paranoid'
