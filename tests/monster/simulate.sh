#!/usr/bin/env bash
# monster counts a launched command in the simulator, and says what it cannot see.
. "$SRCDIR/tests/support/lib.sh"
if ! has_simulator; then
    expect_status 125 monster --simulate -- true
    assert_has err 'x86-64|libzydis-dev'
    skip_rest "the simulator is not built"
fi

# count STATUS OPTION... -- COMMAND...: leaves the rows in run.csv, and their sum in $total.
count() {
    expect_status "$1" monster --simulate -e instructions -o run.csv "${@:2}"
    total=$(csv_sum run.csv instructions)
}
# of_part PATTERN: the instructions of those parts.
of_part() { paste <(csv_column run.csv part) <(csv_column run.csv instructions) |
    awk -v name="$1" '$1 ~ name { sum += $2 } END { printf "%d\n", sum }'; }

count 0 -- known_tasks loop 1000000
base=$((total - 1000000))
assert_between "the start and end" $base 1000 1000000
assert_equal "the flags" "$(csv_column run.csv flags | sort -u)" simulated
count 0 -I 1ms -- known_tasks loop 9000000
assert_equal "the sum of short rows" "$total" $((base + 9000000))
count 137 -- known_tasks killed 9000000
assert_between "a killed command" "$total" 9000000 $((base + 9010000))

count 0 --every 1M:instructions -- known_tasks threads 100000000
assert_equal "short rows" "$(csv_column run.csv instructions | grep -cvx 1000000)" 3
assert_equal "whole rows" "$(csv_column run.csv instructions | grep -cx 1000000)" 300
count 0 --split thread -I 0 -- known_tasks threads 1000000
assert_between "one thread" "$(of_part ^once-)" 1000000 1020000
assert_between "the other" "$(of_part ^twice-)" 2000000 2020000
count 0 --split process -I 0 -- sh -c 'known_tasks loop 5000000; known_tasks threads 1000000; true'
assert_equal "the processes" "$(csv_column run.csv part | sed 's/-[0-9]*$//' | xargs)" 'sh known_tasks known_tasks'
assert_between "the children" "$(of_part ^known)" 8000000 $((8100000 + 3 * base))

# There are 8,192 slots, and half of these children never say that they end.
count 0 -- known_tasks children 10000 17000
assert_between "many children" "$total" 170000000 175000000
assert_equal "their flags" "$(csv_column run.csv flags | sort -u)" simulated

# Rows that nobody wants must not hold a paused command up.
count 0 --paused --every 1k:instructions -- known_tasks loop 1000000
assert_has err 'never started'

# Each span has whole rows of its own, but for its first and last.
if ! is_sanitized; then
    count 0 --paused --every 100k:instructions -- two_phases 50
    assert_equal "the spans" "$(csv_column run.csv label | uniq | xargs)" 'load compute'
    assert_between "short rows" "$(csv_column run.csv instructions | matches -cvx 100000)" 1 4
fi

# A rate is over modelled time, live and from a saved run.
expect_status 0 monster --simulate -s 'cycles,rate=instructions/seconds,ipc' -I 0 -o run.json -- known_tasks loop 1000000
assert_has run.json '"model":"l1i=[^"]*llc='
assert_has err '^Simulated: cycles, rate, ipc'
monster show run.json -s 'a=rate/ipc,b=cycles/seconds' --format csv >shown.csv
assert_between "the live clock" "$(csv_column shown.csv a)" 2999999999 3000000001
assert_between "the later clock" "$(csv_column shown.csv b)" 2999999999 3000000001
assert_equal "the shown flags" "$(csv_column shown.csv flags)" simulated
monster show run.json --graph ipc -o run.svg
assert_has run.svg 'ipc, simulated'

expect_status 0 monster --simulate -s instructions,user-time,topdown,energy --allow-absent -- true
assert_has err "simulator's own work .* user-time"
assert_has err 'left empty retiring, .*does not model'
assert_has err 'left empty energy: .*does not model'

# The environment has one length, and keeps what the user put in it.
GLIBC_TUNABLES=glibc.malloc.perturb=0 monster --simulate --model reference -o /dev/null -- printenv >variables
assert_has variables '^GLIBC_TUNABLES=glibc.cpu.hwcaps=.*:glibc.malloc.perturb=0$'
assert_equal "the digits" "$(sed -nE 's/^HPC_(TARGET|SIMULATOR_MEMORY)=//p' variables | tr -d '\n' | wc -c)" 41
expect_status 0 known_tasks sandbox 0 monster --simulate -e instructions -- true
assert_has err 'refuses to fix the address layout'

# A moved prefix. Its path is too long for LD_AUDIT, so it takes the way of a glibc before 2.35.
prefix=$TMP/$(printf '%0250d' 0)
install -D "$BUILDDIR/monster/monster" "$prefix/bin/monster"
install -D "$BUILDDIR/simulator/libhpc-simulator.so" "$prefix/lib/libhpc/libhpc-simulator.so"
PATH=$prefix/bin:$PATH count 0 -- env -i "$WORKLOADS/known_tasks" loop 9000000
assert_between "a preloaded command" "$total" 9000000 10000000
PATH=$prefix/bin:$PATH count 0 -- printenv LD_PRELOAD
assert_has out "^$prefix/lib/libhpc/"

count 0 -- known_tasks trap 1000
assert_has err 'leave out part of known_tasks.*single-steps'
assert_has run.csv 'estimated simulated'

if $CC -static -x c - -o static <<<'int main(void) { return 7; }' 2>/dev/null; then
    expect_status 125 monster --simulate -- ./static
    assert_has err 'cannot simulate ./static, which is statically linked'
    count 7 -- sh -c ./static
    assert_has err 'leave out ./static, which is statically linked'
    assert_has run.csv 'estimated simulated'
    $CC -static -x c - -o starter <<<'#include <unistd.h>
        int main(void) { return execl("/bin/true", "true", (char *)0); }'
    count 0 -- sh -c ./starter
    assert_has err 'leave out ./starter, which is statically linked'
else
    skip_part "there is no static C library"
fi

# refused PATTERN OPTION...
refused() { expect_status 125 monster "${@:2}"; assert_has err "$1"; }
refused 'cannot attach' --simulate -p $$
refused 'whole CPUs' --simulate -a -- true
refused 'no CPUs' --simulate --split cpu -- true
refused 'only user mode' --simulate -e cycles:k -- true
refused 'multiple of its ways' --simulate --model l1=1000/8 -- true
refused 'add --simulate' --model reference -- true
refused 'simulate=auto' --simulate=yes -- true
HPC_SIMULATE=yes refused 'set it to 1, auto or 0' -- true

HPC_SIMULATE=1 HPC_MODEL=reference expect_status 0 monster -e instructions -- true
assert_has err '^Model: reference;'
if have shikari && (is_root || (($(paranoid) <= 2))); then
    HPC_SIMULATE=1 expect_status 0 shikari record -e page-faults -- true
    assert_has err 'page-faults'
fi
HPC_SIMULATE=1 expect_status 0 monster -e user-time -p $$ -d 1ms
expect_status 0 monster list --simulate llc-mpki
assert_has out 'llc-mpki +simulated'
expect_status 0 monster info
assert_has out 'yes +simulated counters'
has_pmu && skip_rest "this machine has hardware counters"
refused 'monster --simulate' -e instructions -- true
expect_status 0 monster --simulate=auto -e instructions -- true
assert_has err '^Simulated: instructions'
