#!/bin/sh
# Hardware counters split and sampled, and targets that only a guest may set up.
# shellcheck source=tests/pmu/lib.sh
. "$SRCDIR/tests/pmu/lib.sh"
need_emulator

sum() { csv_column rows.csv "$1" | awk '{ sum += $1 } END { printf "%.0f\n", sum }'; }
# of_part PATTERN COLUMN: in the rows of the parts that match.
of_part() {
    { head -n 1 rows.csv && grep -E -- "$1" rows.csv; } >part.csv
    csv_column part.csv "$2"
}

monster --every 10M:cycles:u -e instructions:u -o rows.csv -- count_loop run 52000000 2>err
assert_between "rows of 10,000,000 cycles and 5,000,000 instructions" \
    "$(csv_column rows.csv instructions:u | awk '$1 > 4990000 && $1 < 5010000' | wc -l)" 10 10

# The guest's kernel reports no final counts, so each process waits until it has been found.
monster --split process -I 0 -e instructions:u,cpi:u -o rows.csv -- sh -c \
    '(sleep 0.05; exec count_loop run 2000000); (sleep 0.05; exec count_loop run 30000000); :' 2>err
assert_between "the short process's instructions" \
    "$(of_part count_loop- instructions:u | sort -n | head -n 1)" 2000000 2300000
assert_between "the long one's" \
    "$(of_part count_loop- instructions:u | sort -n | tail -n 1)" 30000000 30300000
assert_between "its cpi" "$(of_part count_loop- cpi:u | tail -n 1)" 1.995 2.005

# Most of these end before they are found.
monster --split process -I 0 -e instructions:u -o rows.csv -- \
    sh -c 'for i in 1 2 3 4 5 6 7 8 9 10; do count_loop run 100000; done' 2>err
assert_between "processes that are said to have run nothing" \
    "$(of_part count_loop- instructions:u | awk '$1 == "0"' | wc -l)" 0 0
assert_between "the instructions of all parts" "$(sum instructions:u)" 1000000 4000000

monster --split cpu -I 0 -e instructions:u -o rows.csv -- count_loop run 2000000 2>err
assert_between "a task's instructions on its CPU" "$(of_part cpu0 instructions:u)" 2000000 2300000
assert_between "their coverage" "$(of_part cpu0 coverage)" 1 1

mkdir cgroups
mount -t cgroup2 none cgroups
mkdir cgroups/early
if monster -G "$PWD/cgroups/early" -e cycles -- true 2>err; then
    echo "SKIP: this kernel gives a cgroup its perf_event controller from the start"
else
    assert_has err 'no perf_event controller'
fi
rmdir cgroups/early
echo '+memory +io' >cgroups/cgroup.subtree_control
mkdir cgroups/inner cgroups/inner/bare
monster -G "$PWD/cgroups/inner" -I 0 -e instructions:u,user-time,private-memory,page-ins -o rows.csv -- \
    sh -c 'count_loop run 50000000; echo $$ >cgroups/inner/cgroup.procs; count_loop run 40000000' 2>err
assert_between "a cgroup's instructions" "$(sum instructions:u)" 40000000 40500000
assert_between "its user time" "$(sum user-time)" 70000000 90000000
if monster -G "$PWD/cgroups/inner/bare" -e resident-memory -- true 2>err; then
    fail "a cgroup without the memory controller had memory"
fi
assert_has err 'subtree_control'
rmdir cgroups/inner/bare cgroups/inner
umount cgroups

# The kernel takes a user's events away from a set-uid program: that is not a count of 0.
cp "$WORKLOADS/count_loop" privileged
chmod 4755 privileged
su user -c "$BUILDDIR/monster/monster -I 0 -e instructions --format csv -o - -- ./privileged run 1000" \
    >rows.csv 2>err
[ -z "$(csv_column rows.csv instructions)" ] || fail "a set-uid program was counted: $(cat rows.csv)"
assert_has err 'set-uid'

# as_user SCRIPT: counts a shell that runs it, and sets $flags.
as_user() {
    su user -c "$BUILDDIR/monster/monster -I 0 -e instructions:u --format csv -o - -- sh -c '$1'" \
        >rows.csv 2>err
    flags=$(csv_column rows.csv flags)
}
for script in 'exec ./privileged run 1000' './privileged run 100000000; :'; do
    as_user "$script"
    [ "$flags" = estimated ] || fail "$script passed for exact: $(cat rows.csv)"
    assert_has err 'leave out part of sh'
done
as_user "$WORKLOADS/count_loop run 100000000; :"
[ -z "$flags" ] || fail "nothing was hidden: $(cat err)"

# A throttled counter stands still.
echo 1000 >/proc/sys/kernel/perf_event_max_sample_rate
monster --every 20000:cycles:u -o rows.csv -- count_loop run 20000000 2>err
echo 100000 >/proc/sys/kernel/perf_event_max_sample_rate
assert_has err 'throttled'
assert_has rows.csv 'estimated'
