#!/bin/sh
# A CPU goes offline during a run and comes back.
# lab: --smp 2
# shellcheck source=tests/pmu/lib.sh
. "$SRCDIR/tests/pmu/lib.sh"

is_emulated || skip "a real machine's CPUs are left alone"

cat >work <<'END'
switch=/sys/devices/system/cpu/cpu1/online
fault_on_cpu_1() { taskset 2 dd if=/dev/zero of=/dev/null bs=8M count=1 2>/dev/null; }
fault_on_cpu_1
echo 0 >$switch
sleep 0.3
echo 1 >$switch
sleep 0.3
fault_on_cpu_1
END
echo never >/sys/kernel/mm/transparent_hugepage/enabled

mkdir /tmp/cgroup
mount -t cgroup2 none /tmp/cgroup
for target in '-C 1 -I 100ms' '-C 1 -I 0' '-G /tmp/cgroup -I 100ms'; do
    # shellcheck disable=SC2086
    monster $target -e cpu-clock,page-faults,cycles -o rows.csv -- sh work 2>err
    assert_has err 'CPU 1 went offline'
    assert_between "faults of two times 2,048 pages with $target" \
        "$(csv_column rows.csv page-faults | awk '{ sum += $1 } END { print sum }')" 4096 6000
done
