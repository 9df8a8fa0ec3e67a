#!/bin/bash
# Refusals of the running kernel, provoked for real: each names its cause and its cure.
# tests/pmu/failures.sh has those that need a PMU or another perf_event_paranoid.
# shellcheck source=tests/support/lib.sh
. "$SRCDIR/tests/support/lib.sh"

# refused CAUSE CURE COMMAND...
refused() {
    expect_status 125 "${@:3}"
    assert_has err "$1"
    assert_has err "$2"
}

if has_pmu; then
    skip_part "this machine has a PMU"
else
    refused 'virtual machine exposes no hardware counters|no driver for this CPU' task-clock \
        monster -s cpi -- true
    refused 'needs hardware counters' 'monster info' monster -e SOME_VENDOR_EVENT.MASK -- true
    refused 'no memory-controller PMU' llc-bandwidth-estimate monster -s bandwidth -- true
fi

refused 'seccomp filter' 'cap-add PERFMON' restricted seccomp monster -e task-clock -- true
expect_status 0 restricted seccomp monster -- true
assert_has err user-time

need_perf
refused 'disk is full|No space left' 'free some space' monster -e task-clock -o /dev/full -- true

many=$(printf 'faults/name=f%d/,' {1..100})
limited() { (ulimit "$1" 64 && exec "${@:2}"); }
refused 'hard limit is 64' 'ulimit -Hn' limited -n monster -e "$many" -- true
expect_status 0 limited -Sn monster -e "$many" -o many.csv -- sh -c 'ulimit -n'
assert_equal "the command's own limit" "$(<out)" 64

lend_to_user monster
if (($(paranoid) == 2)); then
    refused 'paranoid is 2.*kernel mode' 'paranoid=1`' as_user monster -e faults:k -- true
    refused 'paranoid is 2.*whole CPUs' 'paranoid=0`' as_user monster -a -e faults -- true
else
    skip_part "perf_event_paranoid is not 2"
fi

need_root
if (($(paranoid) >= 0 && $(paranoid) <= 2)); then
    sleep 60 &
    end_at_exit $!
    refused "process $! belongs to another user" sudo as_user monster -e faults -p $! -d 1s
    refused 'locked memory' 'ulimit -l' \
        restricted locked "$TMP/user/bin/monster" --every 10:faults -- true
else
    skip_part "at this perf_event_paranoid, ordinary users meet neither limit"
fi

need_mount_namespace
# mounted TYPE DIRECTORY COMMAND...
# shellcheck disable=SC2016
mounted() { unshare -m sh -c 'mount -t "$0" none "$1" && shift && exec "$@"' "$@"; }
refused 'tracefs, which is not mounted' 'mount -t tracefs' \
    mounted tmpfs /sys/kernel monster -e sched:sched_switch -- true
mkdir tracefs
mounted tracefs tracefs true || skip "this kernel has no tracefs"
# shellcheck disable=SC2016
traced() { mounted tmpfs /sys/kernel sh -c 'mkdir "$0" && mount -t tracefs none "$0" && exec "$@"' \
    /sys/kernel/tracing "$@"; }
traced monster -e sched:sched_process_fork -o forks.csv -- sh -c 'true & true & true & wait'
assert_equal forks "$(csv_sum forks.csv sched:sched_process_fork)" 3
