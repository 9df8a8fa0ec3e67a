#!/bin/sh
# Refusals that need a PMU or a change of sysctl, provoked on Debian's kernel in the emulator.
# shellcheck source=tests/pmu/lib.sh
. "$SRCDIR/tests/pmu/lib.sh"
need_emulator

# refused PATTERN COMMAND...
refused() {
    pattern=$1 status=0
    shift
    "$@" 2>err || status=$?
    [ $status = 125 ] || fail "'$*' exited $status: $(cat err)"
    assert_has err "$pattern"
}

refused 'this CPU does not have that event.*monster list' monster -e L1-dcache-load-misses -- true
refused 'this CPU does not have that event.*would read 0' monster -e L1D_CACHE_REFILL -- true
group=$(for i in 1 2 3 4 5 6 7 8; do printf 'r8/name=e%d/,' $i; done)
refused 'fewer events in the group|make the .group. smaller' monster -e "{$group}" -- true

setting=/proc/sys/kernel/perf_event_paranoid
for level in 4 3; do
    echo $level >$setting
    refused "paranoid is $level, which refuses all perf events.*paranoid=2" \
        restricted user monster -s cpi -- true
    restricted user monster -- true 2>err
    assert_has err user-time
done
echo 2 >$setting
restricted user monster -s cpi -I 0 --format csv -o - -- true >user.csv
assert_has user.csv user-only
