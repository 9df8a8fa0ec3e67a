#!/bin/sh
# monster selftest finds this PMU right, and a wrong definition wrong.
# shellcheck source=tests/pmu/lib.sh
. "$SRCDIR/tests/pmu/lib.sh"

allow_user_reads
monster selftest >report || fail "$(cat report)"
cat report
for name in instructions cpi; do assert_has report "(^| )$name +integers .* ok\$"; done

if is_emulated; then
    for name in ghz multiplexing sampling 'user-space reads'; do
        assert_has report "^$name +integers .* ok\$"
    done
    # The emulator opens any raw event, and counts nothing.
    assert_has report 'open but read 0'
    if grep '^fp-.* ok$' report; then fail "an event that counts nothing has passed"; fi
    echo 0 >/proc/sys/kernel/perf_user_access
fi

# The last three are right only as far as each arm64 loop has ten instructions a step.
cat >definitions <<END
version 1
ipc = 100 * instructions / cycles
loads = instructions / 10
branch-misses = instructions / 20
flops = 6.4 * instructions / seconds
END
status=0
monster selftest --shortcut-file definitions --format csv >rows 2>prose || status=$?
assert_between "the exit status" $status 1 1
assert_has rows ',ipc,integers,.*,wrong,'
is_emulated || exit 0
assert_has rows '^,running reads,integers,.*,ok,'
assert_has rows '^,user-space reads,.*,not-checked,'
assert_has rows '^,loads,loads from L1,.*,ok,'
assert_has rows '^,branch-misses,random branches,.*,ok,'
assert_has rows '^,flops,multiply-adds,.*,ok,'
assert_has rows '^,flops,vector singles,.*,wrong,'
