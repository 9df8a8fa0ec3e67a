#!/bin/bash
# shikari record: known counts on each kind of target.
# shellcheck source=tests/support/own_network.sh
. "$SRCDIR/tests/support/own_network.sh"
# shellcheck source=tests/support/record.sh
. "$SRCDIR/tests/support/record.sh"

shikari record -- sampled busy 200 >out 2>err
assert_equal "the command's output" "$(cat out)" ready
assert_has err 'cycles|cpu-clock'
assert_has err 'spin'
assert_has err 'next: shikari report'
assert_equal mode "$(stat -c %a shikari.data)" 600
assert_between "samples under main" "$(weigh 'main;.*spin' samples)" 150 400
assert_between "whole stacks" "$(whole_share)" 98 100

# Without privilege, only a small copy lets the buffer outlast a burst.
small=()
is_root || small=(--stack-size 512)

shikari record -q "${small[@]}" --preset page-faults -- sampled faults
assert_between "touch_few" "$(weigh 'main;.*touch_few;touch' samples)" 197 203
assert_between "touch_many" "$(weigh 'main;.*touch_many;touch' page-faults)" 5970 6030
[[ -s shikari.data.old ]] || fail "the earlier recording was not kept"

shikari record -q "${small[@]}" --paused -e page-faults -c 10 -- sampled spans
assert_equal "samples outside the spans" "$(weigh touch_outside samples)" 0
assert_between "the span few" "$(weigh touch_few samples --label few)" 197 203
assert_between "the span many" "$(weigh touch_many samples --label many)" 597 603

shikari record -q -o - -- sampled busy 50 2>err | shikari report -i - >out
assert_has out spin
assert_has err ready

shikari record -q --delay 100s -- sampled busy 20 >/dev/null
expect_status 0 shikari report
assert_has out '^0 samples'
assert_lacks out spin

# Threads that were there before the attach, and one that starts after it.
mkfifo go
exec 3<>go
in_background sampled threads 5 <&3
shikari record -q --stack-size 512 -e page-faults -c 1 -p "$pid" &
recorder=$!
wait_for monster ctl --pid "$recorder" start 2>/dev/null
echo >&3
wait "$recorder"
assert_between "faults of the old threads" "$(weigh 'gated_thread;touch' samples)" 500 520

in_background sampled busy 60000
timed shikari record -q -t "$pid" -d 300ms
assert_between "samples of one thread" "$(weigh 'main;.*spin' samples)" 1 "$elapsed_ms"
shikari record -q --paused -p "$pid" -d 100ms
expect_status 0 shikari report
assert_has out '^0 samples'
assert_lacks out spin

is_root || skip_rest "CPUs and cgroups need root"

# The process was running, and had mapped its code, before the recorder started.
timed shikari record -q -a -d 300ms
assert_between "samples of a running process" "$(weigh 'main;.*spin' samples --process "$pid")" \
    1 "$elapsed_ms"
kill "$pid"

shikari record -q -a -e page-faults -c 10 -- sh -c 'echo $$ >own; exec sampled faults'
# Whatever else faults on that CPU shifts the period's phase, each time that it comes between.
assert_between "touch_few with -a" "$(weigh 'main;.*touch_few' samples --process "$(<own)")" 190 210
assert_between "touch_many with -a" "$(weigh 'main;.*touch_many' samples --process "$(<own)")" 585 615

# The command maps its code on one CPU and runs it on another.
mapfile -t cpus < <(python3 -c 'import os; print(*os.sched_getaffinity(0), sep="\n")')
shikari record -q -C "${cpus[-1]}" -- taskset -c "${cpus[0]}" sh -c \
    "taskset -pc ${cpus[-1]} \$\$ >/dev/null; i=0; while [ \$((i += 1)) -lt 200000 ]; do :; done"
assert_between "whole stacks on one CPU" "$(whole_share --process sh)" 90 100

mount=$(awk '$3 == "cgroup2" { print $2; exit }' /proc/mounts)
group=$mount/libhpc-record-$$
if [[ -n $mount ]] && mkdir "$group" 2>/dev/null; then
    status=0
    shikari record -q -G "$group" -- sh -c \
        "sampled varied 50; echo \$\$ >'$group/cgroup.procs'; exec sampled busy 100 >out" || status=$?
    rmdir "$group"
    assert_equal status "$status" 0
    assert_between "samples in the cgroup" "$(weigh 'main;.*spin' samples)" 70 200
    assert_equal "samples outside the cgroup" "$(weigh wander samples)" 0
else
    skip_part "cannot make a cgroup"
fi
