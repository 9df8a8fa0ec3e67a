#!/bin/bash
# shikari record -e TRACEPOINT: the fields as details.
# shellcheck source=tests/support/record.sh
. "$SRCDIR/tests/support/record.sh"
has_tracefs || skip "cannot mount tracefs"
record() { with_tracefs shikari record -q --stack-size 2k "$@"; }
has_event() { with_tracefs test -d "/sys/kernel/tracing/events/$1"; }
details() { shikari report --view info --format csv 2>err | sed -n 's/^detail,\(.*\),$/\1/p' | xargs; }

if ! has_traceevent; then
    record -e sched:sched_switch -- sleep 0.01
    shikari report >out
    assert_has out 'fields of sched:sched_switch are left out: .*libtraceevent-dev'
    skip_rest "shikari is built without libtraceevent"
fi

# Text of a fixed size, and numbers.
record -e sched:sched_switch -- contended pipe 5
assert_equal "the fields" "$(details)" \
    "prev_comm prev_pid prev_prio prev_state next_comm next_pid next_prio"
assert_equal "who slept in consume" "$(values_of prev_comm --keep consume --where prev_state=1)" waiter
shikari report --view log --format csv >log.csv 2>err
assert_has log.csv '^at,samples,sched:sched_switch,function,library,thread,tid,process,pid,cpu,label,prev_comm,'

# Text of any size, and a name that a column of the log has.
cp /bin/true 'a "b", c'
record -e sched:sched_process_exec -- sh -c 'echo $$ >pid; exec "./a \"b\", c"'
assert_equal "the process" "$(values_of field-pid --where 'filename=./a "b", c')" "$(<pid)"

record -e sched:sched_switch,sched:sched_process_exec -- true
shikari report >out
assert_has out 'room for 8 details, so these fields are left out: pid, old_pid\.'

# An array.
if has_event raw_syscalls; then
    record -e raw_syscalls:sys_enter -- dd if=/dev/zero of=/dev/null bs=4321 count=1 status=none
    values_of args >arguments
    assert_has arguments '^1 [0-9]+ 4321 [0-9]+ [0-9]+ [0-9]+$'
fi

has_event syscalls || skip_rest "this kernel has no tracepoint for each system call"
echo a secret >file
record -e syscalls:sys_enter_write,syscalls:sys_exit_write -- dd if=file of=/dev/null bs=4 status=none
assert_equal "the fields of two events" "$(details)" "fd count ret buf"
assert_equal "the sizes of the writes" "$(values_of count --where fd=1 | xargs)" "4 1"
assert_equal "their results" "$(values_of ret --weight syscalls:sys_exit_write | xargs)" "4 1"
assert_equal "buffers that are no address" "$(values_of buf | matches -v '^0x[0-9a-f]*$')" ""

record -e syscalls:sys_enter_openat -- cat file >/dev/null
assert_equal "an int that is negative" "$(values_of dfd)" -100
