#!/bin/sh
# monster on hardware counters: CPI, rows by instructions, and the marking of estimates.
# shellcheck source=tests/pmu/lib.sh
. "$SRCDIR/tests/pmu/lib.sh"

monster -s cpi -I 0 -o run.json -- row_counts spin 5 >/dev/null 2>summary
monster show run.json -s ipc -o run.csv
if is_emulated; then
    assert_has summary '^cpi +2\.00$'
    assert_between "CPI" "$(csv_column run.csv cpi)" 1.995 2.005
    assert_between "IPC, computed afterwards" "$(csv_column run.csv ipc)" 0.498 0.502
else
    assert_between "CPI" "$(csv_column run.csv cpi)" 0.05 20
fi

monster -- true 2>default
assert_has default '^instructions '

monster compare -e instructions:u -r 3 -o change.csv 'row_counts spin 5' 'row_counts spin 6' >/dev/null
# A real machine's loader adds its own share to both.
least=19
is_emulated || least=17
assert_between "percent more instructions" "$(csv_column change.csv change_percent | head -n 1)" $least 20.1

need_emulator
pmu=$(cd /sys/bus/event_source/devices && echo armv8*)
events=
for name in a b c d e f g h i j k l; do events="$events${events:+,}$pmu/event=0x8,name=$name/u"; done
monster -e "$events" -I 0 -- row_counts spin 30 >/dev/null 2>estimates
assert_has estimates '^l +~[0-9,]+$'
assert_has estimates '^~ marks an estimate'
