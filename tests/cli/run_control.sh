#!/bin/bash
# What both tools promise of a launched command, of signals, and of -d and --delay.
# shellcheck disable=SC2016
# shellcheck source=tests/support/own_network.sh
. "$SRCDIR/tests/support/own_network.sh"
# shellcheck source=tests/support/lib.sh
. "$SRCDIR/tests/support/lib.sh"
need python3
need_perf

keeps_the_commands_world() {
    expect_status 7 "$@" -- sh -c 'cat; exit 7' <<<typed
    assert_equal "the command's output" "$(cat out)" typed
    expect_status 139 "$@" -- sh -c 'ulimit -c 0; kill -SEGV $$'
    expect_status 127 "$@" -- no-such-command
    assert_has err 'no-such-command: command not found'
    expect_status 126 "$@" -- "$TMP"

    local show=(grep -Eh '^(Cpus_allowed_list|SigIgn|SigBlk|Max open|Max locked)' /proc/self/{status,limits})
    local cpu
    cpu=$(awk -F'[\t,-]' '/^Cpus_allowed_list/ { print $2 }' /proc/self/status)
    local odd=(taskset -c "$cpu" env '--ignore-signal=HUP,CHLD' prlimit --nofile=100:)
    expect_status 0 "${odd[@]}" "$@" -- "${show[@]}"
    # Signals 32 and 33 are the C library's own, and an older one takes them at start-up.
    local own='s/^(SigIgn:.{8})18/\100/'
    assert_equal "affinity, signals and limits" "$(sed -E "$own" out)" \
        "$("${odd[@]}" "${show[@]}" | sed -E "$own")"
    expect_status 0 "$@" -- ls /proc/self/fd
    assert_equal descriptors "$(cat out)" "$(ls /proc/self/fd)"

    expect_status 0 "$@" -o - -- sh -c 'echo from-the-$0' command
    assert_has err from-the-command
    assert_lacks out from-the-command
}

ends_when_told() {
    rm -f ready termed
    expect_status 0 "$@" -d 50ms -- sleep 100

    "$@" -- sh -c 'trap "touch termed; exit 9" TERM; touch ready; while :; do sleep 0.02; done' 2>err &
    end_at_exit $!
    wait_for test -e ready
    kill -TERM $!
    expect_status 9 wait $!
    [[ -e termed ]] || fail "the command never got SIGTERM"

    sleep 100 &
    local target=$!
    end_at_exit "$target"
    "$@" -p "$target" 2>err &
    end_at_exit $!
    wait_for monster ctl --pid $! start 2>/dev/null
    kill -INT $!
    wait $!
    kill -0 "$target"
    expect_status 4 "$@" -p "$target" -- sh -c 'exit 4'
    "$@" -t "$target" 2>err &
    end_at_exit $!
    wait_for monster ctl --pid $! start 2>/dev/null
    kill "$target"
    wait $!
}

refuses() {
    expect_status 125 "${tool[@]}" "${@:2}"
    assert_has err "$1"
}

check_tool() {
    tool=("$@")
    keeps_the_commands_world "$@"
    ends_when_told "$@"
    refuses 'nothing to measure'
    refuses 'choose one' -p 1 -a
    refuses 'takes IDs' -p 12x
    refuses 'no process 2000000000' -p 2000000000
    refuses 'CPU 60000 is offline or does not exist' -C 60000
    refuses 'not a list of CPUs' -C 3-x
    refuses 'cgroup' -G no/such/group
    refuses '-d' -d soon -- true
    refuses 'is not a key' --global-key ctrl+banana -- true
}

check_tool monster -e page-faults
if [[ -x $BUILDDIR/shikari/shikari ]]; then check_tool shikari record; fi

# --delay leaves the beginning out, and a start from the user cuts it short.
monster --delay 100s -I 0 -e page-faults -o rows.csv -- markers touch=1000 start=early >out 2>err
assert_has out 'still waiting out its --delay'
assert_equal "faults during the delay" "$(csv_sum rows.csv page-faults)" 0
monster --delay 100s -I 0 -e page-faults -o rows.csv -- sh -c 'monster ctl --pid $PPID start now' 2>err
assert_equal label "$(csv_column rows.csv label)" now
timed monster --delay 100ms -d 100ms -I 0 -e page-faults -o rows.csv -- sleep 100 2>err
assert_between "the length of the only row" "$(csv_column rows.csv seconds)" 1e-9 $((elapsed_ms - 100))e-3
