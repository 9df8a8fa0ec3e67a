#!/bin/bash
# shikari record: waits, --window and --hang, and the examples.
# shellcheck source=tests/support/own_network.sh
. "$SRCDIR/tests/support/own_network.sh"
# shellcheck source=tests/support/record.sh
. "$SRCDIR/tests/support/record.sh"

# at_most FUNCTION: the time that the workload itself measured there, and 5% for the sampling.
at_most() { awk -v name="$1" '$1 == name { printf "%.0f\n", $2 * 1.05 }' own_times; }

# check_waits OPTION...
check_waits() {
    assert_between "the sleep" "$(weigh 'sleep_long;' time "$@")" 550e6 "$(at_most sleep_long)"
    assert_between "the mutex" "$(weigh 'wait_for_lock;.*(mutex|lock)' time "$@")" 300e6 \
        "$(at_most wait_for_lock)"
    assert_between "running time in waits" "$(weigh ';spin' time "$@")" 0 20e6
    assert_between "running time on the wall" "$(weigh ';spin' wall "$@")" 70e6 "$(at_most waits)"
}
shikari record -q --preset waits -- sampled waits >own_times
check_waits
shikari report --by state --weight wall >out
assert_has out blocked
assert_has out running

# Each wait is measured, so even one has neither sampling noise nor skid.
shikari record -q --preset waits -o short.data -- sleep 0.05
shikari compare short.data shikari.data >out
assert_has out '^change: [-+]'
shikari annotate >out
assert_has out ' in libc'
assert_lacks out skid

if is_root && (($(paranoid) == 2)); then
    lend_to_user shikari sampled
    as_user shikari record --preset waits -- sampled waits >own_times 2>err
    assert_has err 'Without privilege'
    check_waits -i user/shikari.data
else
    skip_part "waits without privilege are tried as root, where perf_event_paranoid is 2"
fi

# Yama lets an ordinary user look only into descendants.
if is_root || [[ $(cat /proc/sys/kernel/yama/ptrace_scope 2>/dev/null) != [123] ]]; then
    in_background sampled hung
    all_asleep() { [[ $(grep -l '^State:.S' /proc/"$pid"/task/*/status | wc -l) == 3 ]]; }
    wait_for all_asleep
    timed shikari record -q --preset waits -p "$pid" -d 300ms
    for stuck in 'main;.*wait_for_ever;' 'wait_for_lock;' 'wait_for_events;.*epoll'; do
        assert_between "$stuck" "$(weigh "$stuck" time)" 290e6 "$elapsed_ns"
    done
    assert_lacks ready disturbed
    kill "$pid"
else
    skip_part "Yama forbids looking into a process that is already hung"
fi

shikari record -q --window 400ms -- sampled phases
assert_equal "samples before the window" "$(weigh early_phase samples)" 0
assert_between "samples in the window" "$(weigh late_phase samples)" 1 420

shikari record --hang 500ms -- sampled frames >own_times 2>err
assert_has err 'hang 1: loading'
assert_lacks err 'hang 2'
assert_between "blocked in the hang" "$(weigh stall_blocked wall --label 'hang 1: loading')" 390e6 \
    "$(at_most stall_blocked)"
assert_between "running in the hang" "$(weigh stall_running wall)" 150e6 "$(at_most stall_running)"
assert_equal "short frames" "$(weigh short_frame samples)" 0

shikari record --hang 10ms -- sampled busy 30 2>err >/dev/null
assert_has err 'hpc_remote_heartbeat'

"$BUILDDIR/examples/mini-shikari" sampled busy 100 >out
assert_has out '[5-9][0-9]\.[0-9]%.*/sampled$|100\.0%.*/sampled$'
"$BUILDDIR/examples/slow-frames" >out
assert_has out 'frame 17 took .* blocked for [1-9][0-9]{2,} ms'
assert_has out '[5-9][0-9]% of its running time in load_level'
