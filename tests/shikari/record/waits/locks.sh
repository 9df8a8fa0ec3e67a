#!/bin/bash
# shikari record --preset waits: --by lock, the summary, and stacks when switches are frequent.
# shellcheck source=tests/support/record.sh
. "$SRCDIR/tests/support/record.sh"
is_root || (($(paranoid) <= 1)) || skip "short waits have stacks only with privilege"

waited_for() { weigh . time --where "lock=$1"; }
own() { awk -v name="$1" '$1 == name { print $2 }' own_times; }

shikari record --preset waits -- contended locks 20 >own_times 2>summary
assert_between "the hot mutex" "$(waited_for hot_lock)" 160e6 "$(own hot_lock)"
assert_between "the cold mutex" "$(waited_for cold_lock)" 20e6 "$(own cold_lock)"
if (($(own cold_lock) < 160000000)); then
    assert_equal "their order" "$(values_of lock --keep take_lock | grep _lock | xargs)" \
        "hot_lock cold_lock"
fi

# A condition and a rwlock each use two futexes. Neither a join nor a poll is a lock.
mutex_size=$([[ $(uname -m) == x86_64 ]] && echo 40 || echo 48)
{
    printf '%s\n' hot_lock cold_lock stripes "stripes+$((2 * mutex_size))" table_lock queue::filled
    own heap | sed 's/^/mutex at /'
} | sort >expected
values_of lock --thread waiter | grep -vx queue::guard | sort >actual
cmp expected actual || fail "the locks are $(xargs <actual)"
assert_between "the rwlock" "$(waited_for table_lock)" 40e6 1e12
assert_between "the condition" "$(waited_for queue::filled)" 40e6 1e12
assert_between "the poll" "$(weigh 'poll_128' time)" 19e6 1e12
assert_equal "locks in a poll" "$(values_of lock --keep 'poll_128*')" ""
values_of lock >all_locks
assert_lacks all_locks 'futex at'

# People see the program's functions. Scripts get the leaves and the columns that they always got.
shikari report >overview
for table in summary overview; do
    assert_has "$table" '^ *[0-9.]+% .* take_lock +contended$'
    assert_lacks "$table" '^ *[0-9.]+% .* libc\.so'
done
shikari report --format csv --keep take_lock >flat.csv 2>err
assert_equal "the library of the costliest leaf" "$(csv_column flat.csv library | sed -n '1s/[-.].*//p')" \
    "$(ldd "$WORKLOADS/contended" | grep -o libpthread || echo libc)"
shikari report --view log --format csv >log.csv 2>err
assert_has log.csv '^at,samples,time,wall,state,function,library,thread,tid,process,pid,cpu,label,lock,waker'

strip -o stripped "$WORKLOADS/contended"
shikari record --preset waits -o stripped.data -- ./stripped pipe 10 2>summary
assert_has summary '^ *[0-9.]+% .* (__libc_)?read +lib'

if ! is_sanitized; then
    shikari record -q --preset waits --addresses -- contended locks 5 >own_times
    values_of object --where 'lock=mutex at *' --keep take_lock >objects
    assert_has objects '^heap: make_lock \(contended.cc:'
fi

# A deep wait right after many shallow ones has its whole stack, though the copies were short.
mkfifo input
shikari record -q --preset waits -o deep.data -- contended shallow-then-deep 200 <input >/dev/null &
exec 3>input
wait_for weighs_at_least 1 ';main;.*deep_read;' time -i deep.data
exec 3>&-
wait $!
assert_equal "its time under a cut stack" "$(weigh 'truncated.*deep_read' time -i deep.data)" 0

if is_root && (($(paranoid) == 2)); then
    lend_to_user shikari contended
    as_user shikari record --preset waits -- contended locks 40 >own_times 2>err
    assert_has err 'only long waits have a stack and a lock.*Wakers need root'
    values_of lock -i user/shikari.data >all_locks
    assert_has all_locks '^hot_lock$'
else
    skip_part "locks without privilege are tried as root, where perf_event_paranoid is 2"
fi
