#!/bin/bash
# Both tools on a forking server, a daemon, and a process whose main thread has exited.
# shellcheck disable=SC2016
# shellcheck source=tests/support/record.sh
. "$SRCDIR/tests/support/record.sh"
need python3

# Longer than the kernel keeps, and no other test's.
name=family-with-a-long-name-$$
cp "$WORKLOADS/family" "$name"
request=(sh -c 'touch go; until [ -e done ]; do sleep 0.01; done')

# count OPTION..., sample OPTION...: each sets $faults, and leaves the notes in the file err.
count() {
    expect_status 0 monster -e page-faults -I 0 -o rows.csv "$@"
    faults=$(csv_sum rows.csv page-faults)
}
sample() {
    expect_status 0 shikari record -e page-faults -c 10 --stack-size 1k "$@"
    faults=$(weigh serve page-faults)
}
assert_served() { assert_between "$1: faults" "$faults" 2900 3400; }

start() {
    rm -f ready go "done"
    "./$name" "$1" &
    pid=$!
    end_at_exit "$pid"
    wait_for test -e ready
}
stop() {
    kill -KILL "$pid"
    expect_status 137 wait "$pid"
}

check_server() {
    start server
    "$1" -p "$pid" -- "${request[@]}"
    assert_equal "$1: faults of the parent alone" "$faults" 0
    assert_has err 'already had 2 descendants \(such as worker\).*left out.*--children'
    stop
    start server
    "$1" -p "$pid" --children -- "${request[@]}"
    assert_served "$1 with --children"
    assert_lacks err 'left out'
    stop
}

check_daemon() {
    rm -f ready go "done"
    "$1" -- sh -c '"$0" daemon; until [ -e ready ]; do sleep 0.01; done' "./$name"
    assert_has err 'ended while a descendant was still running.*--children'
    "${request[@]}"
    rm ready go "done"
    # The daemon's work begins only after the command has ended.
    {
        wait_for test -e ready
        wait_for grep -qs '^State:.Z' "/proc/$(<command.pid)/status"
        touch go
    } &
    "$1" --children -- sh -c 'echo $$ >command.pid; exec "$0" daemon' "./$name"
    wait $!
    assert_served "$1 of a daemon"
    assert_lacks err 'left out'
    "$1" -- sh -c 'sleep 0 & wait'
    assert_lacks err descendant
}

check_without_main_thread() {
    start no-main-thread
    "$1" -p "$name" -- "${request[@]}"
    assert_served "$1 without a main thread"
    stop
}

for tool in count sample; do
    check_server "$tool"
    check_daemon "$tool"
    check_without_main_thread "$tool"
done

# The files of /proc that the kernel empties with the main thread are read through another.
start no-main-thread
monster -e resident-memory -I 0 -d 10ms -o rows.csv -p "$pid" 2>err
assert_between "resident memory" "$(csv_sum rows.csv resident-memory)" 100e3 1e9
if is_root; then
    shikari record -q --preset waits -p "$pid" -d 100ms
    assert_between "time in serve" "$(weigh 'outlive_main_thread;serve' wall)" 50e6 1e12
fi
stop

# The tool is a descendant of this script, and must not measure itself or wait for itself.
expect_status 0 sh -c 'monster -e page-faults -p $$ -d 1ms; exit $?'
assert_lacks err descendant

expect_status 125 monster -p "${name}x"
assert_has err "no process is called '${name}x'"
expect_status 125 monster -a --children
assert_has err 'give it with -p'
