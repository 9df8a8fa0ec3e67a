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
refuses 125 'monster -e resident-memory' -e resident-memory -- true
refuses 125 'one of them' -c 10 -F 10 -- true
refuses 125 'no frequency' -F fast -- true
refuses 125 'no size' --stack-size -1 -- true
refuses 125 'always recorded' -g -- true
refuses 125 'needs a value' --window
refuses 125 'did you mean waits' --preset wait -- true
refuses 125 'leave out -e' --preset waits -e cycles -- true
refuses 125 'only to a JVM' --jit -p $$
has_pmu || refuses 125 'hardware counters' --preset cache-misses -- true
expect_status 125 shikari record -o /dev/full -- true
assert_has err 'No space left|disk is full'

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
assert_lacks err 'no samples'

# The recorder stands still during the burst, so its buffer overflows.
# shellcheck disable=SC2016
shikari record -e page-faults -c 1 --buffer-size 256k -- \
    sh -c 'kill -STOP $PPID; sampled faults; kill -CONT $PPID' 2>err
lost=$(sed -nE 's/.* ([0-9,]+) of [0-9,]+ samples .* lost.*/\1/p' err | tr -d ,)
# A sanitizer takes faults of its own.
assert_between "lost samples" "$lost" 7000 "$(if is_sanitized; then echo 20000; else echo 9000; fi)"

assert_lacks err 'shorter period|more often'

# After lost samples, no note advises a higher rate.
# shellcheck disable=SC2016
shikari record -e cpu-clock --buffer-size 256k -- \
    sh -c 'kill -STOP $PPID; sampled busy 300; kill -CONT $PPID' >out 2>err
assert_has err 'were lost.*less often'
assert_lacks err 'more often'

# Each child uses half a period, and at the lower rate the parent has no sample either.
shikari record -- sampled forks 300 2>err
assert_has err 'The samples cover .* of CPU time.*record with -a'
shikari record -e cpu-clock -c 100s -- sampled forks 300 2>err
assert_has err '^0 samples'
assert_has err 'The samples cover none of [0-9.]+ m?s of CPU time'
shikari record -e cpu-clock -c 100s -- true 2>err
assert_has err 'There are no samples: the target|The samples cover none'
shikari record -e page-faults -c 1G -- true 2>err
assert_has err 'There are no samples of page-faults'
assert_has err 'page-faults counted [0-9,]+ events but gave no samples; sample more often'
# shellcheck disable=SC2016
shikari record -e page-faults -c 200 -- sh -c 'for i in $(seq 150); do sleep 0; done' 2>err
assert_has err 'events have no sample.*shorter period'
# A mode that the user leaves out is no gap.
shikari record -e cpu-clock:u -- sh -c 'sampled busy 20; dd if=/dev/zero of=/dev/null bs=1M count=4000' >out 2>err
assert_lacks err 'a gap of'

shikari record --stack-size 64 -- sampled varied 50 2>err
assert_has err 'stacks .* are cut'

# The kernel counts this tracepoint for the woken thread too, but samples only the waker.
if has_tracefs; then
    with_tracefs shikari record -e sched:sched_waking --stack-size 1k -- sampled frames 2>err
    assert_has err 'samples? of sched:sched_waking'
    assert_lacks err 'have no sample'
else
    skip_part "cannot mount tracefs"
fi

# A thousand runnable threads on one CPU leave an ordinary thread too little of it to drain buffers.
cpu=$(awk -F'[\t,-]' '/^Cpus_allowed_list/ { print $2 }' /proc/self/status)
if is_root && ! is_sanitized && chrt -f 1 true 2>/dev/null; then
    taskset -c "$cpu" shikari record -e cpu-clock -- sampled crowd 1000 2>err
    # Each thread's third period ends as the thread does.
    assert_between "samples of 1,000 threads" "$(weigh crowd_member samples)" 2000 4000
    assert_lacks err '\([0-9]{2,}\.[0-9]%\) were lost|\([3-9]\.[0-9]%\) were lost'
else
    skip_part "no real-time priority, or a sanitizer's threads"
fi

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

(($(paranoid) == 2)) || skip_rest "perf_event_paranoid is not 2"
lend_to_user shikari sampled
as_user shikari record -- dd if=/dev/zero of=/dev/null bs=1M count=2000 status=none 2>err
assert_has err 'of system time .* went unsampled.*paranoid'
expect_status 125 as_user shikari record -e context-switches -- true
assert_has err 'paranoid'
expect_status 125 as_user shikari record -a -- true
assert_has err 'paranoid'

# Without privilege many threads take turns to drain, and every sample is stored or counted as lost.
as_user taskset -c "$cpu" shikari record -e cpu-clock -o crowd.data -- sampled crowd 100 2>err
lost=$(sed -nE 's/.* ([0-9,]+) of [0-9,]+ samples .* lost.*/\1/p' err | tr -d ,)
assert_between "samples of 100 threads" $(($(weigh . samples -i user/crowd.data) + ${lost:-0})) 150 3000

# The first of them drains from a session of its own, and needs nothing of the recorder's threads.
# start_after_crowd STATUS: sets $recorder and $drainer. The command waits for a line in user/go.
start_after_crowd() {
    # shellcheck disable=SC2016
    expect_status "$1" as_user taskset -c "$cpu" shikari record -e cpu-clock --stack-size 1k \
        --buffer-size 512k -o apart.data -- sh -c 'sampled crowd 100; echo $PPID $$ >ids
            read -r _ <go; sampled busy 1500; touch finished' &
    job=$!
    wait_for test -s user/ids
    read -r recorder command <user/ids
    rm user/ids
    end_at_exit "$recorder" "$command"
    wait_for find_drainer
}
find_drainer() {
    drainer=$(ps -o pid=,sid= --ppid "$recorder" | awk '$1 == $2 { print $1 }')
    [[ $drainer ]]
}
has_state() { [[ $(ps -o state= -p "$1" || true) =~ ^$2$ ]]; }
if have ps && ! is_sanitized; then
    mkfifo -m 666 user/go
    start_after_crowd 0
    kill -STOP "$recorder"
    wait_for has_state "$recorder" T
    echo >user/go
    wait_for test -e user/finished
    kill -CONT "$recorder"
    wait "$job"
    assert_lacks err ' lost'
    assert_between "samples while the recorder was stopped" \
        "$(weigh 'main;.*spin' samples -i user/apart.data)" 1000 2500

    start_after_crowd 137
    kill -KILL "$recorder"
    wait "$job"
    wait_for has_state "$drainer" 'Z?'
else
    skip_part "there is no ps, or a sanitizer's threads"
fi

# The kernel's allowance of locked memory is for each user, and other tests draw on it.
is_root || skip_rest "only root can lend a user that no other test has"
USER_ID=$((61000 + $$ % 4000)) \
    as_user sh -c 'ulimit -l 0; exec shikari record -q -o tight.data -- sampled busy 200' >/dev/null
assert_between "samples with no locked memory" "$(weigh 'main;.*spin' samples -i user/tight.data)" 20 400
