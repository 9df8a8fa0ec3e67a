#!/usr/bin/env bash
# monster selftest: its verdicts on right and wrong definitions, and the fixture that it saves.
. "$SRCDIR/tests/support/lib.sh"
need_perf
unset HPC_SIMULATE HPC_MODEL

# names VERDICT: those in the CSV in `out` that got it.
names() {
    paste <(csv_column out verdict) <(csv_column out name) |
        awk -F '\t' -v verdict="$1" '$1 == verdict { print $2 }' | sort -u | paste -sd ' '
}
define() { printf '%s\n' 'version 1' "$@" >definitions; }

# The verdicts on a real PMU are for tests/pmu/selftest.sh.
monster selftest --save-fixture saved.machine >report || (($? == 1))
assert_has report '^Version +monster [0-9]'
assert_has report "^System +Linux $(uname -r | sed 's/[+]/./g') "
assert_has report "^Privilege .*perf_event_paranoid $(paranoid)\$"
assert_has report '^page-faults +new pages +1000 +1000 +1020 +10[0-2][0-9] +ok$'
assert_has report 'there is no workload with a known value for it'
assert_lacks report "$TMP|$BUILDDIR"
assert_lacks saved.machine "$TMP|$BUILDDIR|[Ss]erial[[:space:]]*:"
if ! has_pmu; then
    assert_has report '^2 ok, 0 wrong, [0-9]+ not checked'
    assert_has report '^No hardware counter was checked'

    define 'fault-rate = 2 * page-faults / seconds' 'event l1-misses = page-faults'
    expect_status 1 monster selftest --shortcut-file definitions
    assert_has out '^fault-rate +new pages .* WRONG$'
    assert_has out '^l1-misses +loads from L2 .* WRONG$|^ +l1-misses \(loads from L2\)'
    assert_has out 'each new page faults once'

    define 'fault-rate = pge-faults / seconds'
    expect_status 1 monster selftest --shortcut-file definitions
    assert_has out '^fault-rate .* WRONG$'
    assert_has out 'did you mean page-faults'

    define 'unavailable page-faults, fault-rate: not today'
    expect_status 125 monster selftest --shortcut-file definitions --format json
    assert_has err '^Nothing was checked'
    assert_has out '"name":"fault-rate".*"measured":null.*"verdict":"not-checked".*"not today"'
    assert_lacks out '"verdict":"ok"'
fi

# Being refused every event makes no definition wrong.
expect_status 125 restricted seccomp monster selftest
assert_has out '^0 ok, 0 wrong'
assert_has out '^Nothing was checked'

expect_status 125 monster selftest --shortcut-file missing
assert_has err missing
expect_status 125 monster selftest --format svg
assert_has err 'table, csv or json'
expect_status 125 monster selftest cpi
assert_has err 'takes no argument'
expect_status 125 monster selftest --save-fixture no/folder
assert_has err no/folder

cp "$SRCDIR"/tests/fixtures/machines/{build.sh,families.sh,stand-in.machine} .
bash ./build.sh saved "$TMP/tree"
pmus=/sys/bus/event_source/devices
for file in "$pmus"/*/type /sys/devices/system/cpu/online; do cmp "$file" "tree$file"; done

if [[ $(monster info) =~ yes\ +simulated ]]; then
    # One run serves for both: all that these definitions do not touch must be right.
    define 'cpi = instructions / cycles' 'l1-mpki = 2000 * l1-misses / instructions' \
        'l2-miss-ratio = l2-accesses / l2-misses' 'dram-loads = l2-misses' \
        'flops = fp-instructions / seconds' 'bandwidth = memory-read-bytes / seconds' \
        'mine = cycles / branches'
    expect_status 1 monster selftest --simulate --shortcut-file definitions --format csv
    assert_equal 'what is wrong' "$(names wrong)" 'bandwidth cpi dram-loads flops l1-mpki l2-miss-ratio'
    names ok >right
    for name in instructions ipc branch-miss-ratio fp-percent l1-miss-ratio llc-miss-ratio tlb-mpki \
        write-bandwidth 'running reads'; do
        assert_has right "(^| )$name( |\$)"
    done
    names not-checked >left
    assert_has left 'mine multiplexing .*sampling'
    assert_has err 'This checked the simulator, and no hardware counter'
else
    skip_part "there is no simulator here"
    expect_status 125 monster selftest --simulate
fi

if ! is_root || ! unshare -m true 2>/dev/null; then skip_rest "cannot make a mount namespace"; fi
# on TREE 'PATH...' COMMAND...: with those paths of the tree in place of the machine's.
on() {
    # shellcheck disable=SC2016
    unshare -m sh -ec 'for path in $1; do mount --bind "$0$path" "$path"; done; shift; exec "$@"' \
        "$TMP/$1" "${@:2}"
}

# The rebuilt machine is described as the real one is. The clock rate may have changed since.
describe() { "$@" monster info | sed '/^Frequency/d; /^What this user/,$d'; }
describe env >real
describe on tree "$pmus /sys/devices/system/cpu /proc/cpuinfo" >rebuilt
diff real rebuilt

# Stand-in memory controllers count as much while the test sleeps, so they prove nothing. Their
# files, and one that the shell would trip over, come back whole.
bash ./build.sh stand-in "$TMP/stand-in"
printf '%s\n' "it's \$(false) \"a\\b\"" >"stand-in$pmus/uncore_imc_0/events/it's"
on stand-in "$pmus" monster selftest --format csv --save-fixture again.machine >out 2>err
assert_has out '^,bandwidth,updating DRAM,.*not-checked,.*(busy|quarter|unknown)'
bash ./build.sh again "$TMP/again"
diff -r -x caps "stand-in$pmus" "again$pmus"

# Each core type is checked on a CPU of its own, and one that is out of reach is not passed over.
has_pmu && skip_rest "stand-in core types would hide the real ones"
mkdir "stand-in$pmus"/cpu_{core,atom}
echo 4 | tee "stand-in$pmus"/cpu_{core,atom}/type >/dev/null
cp /sys/devices/system/cpu/online "stand-in$pmus/cpu_core/cpus"
echo 8000-8001 >"stand-in$pmus/cpu_atom/cpus"
rm -r "stand-in$pmus"/uncore*
define 'p-core-fp-percent = page-faults'
expect_status 1 on stand-in "$pmus" monster selftest --shortcut-file definitions
assert_has out '^cpu_core +p-core-fp-percent +scalar doubles +80 .* WRONG$'
assert_has out '^  every event on cpu_atom$'
