#!/bin/sh
# More events than counters, and what the machine says of its PMU.
# shellcheck source=tests/pmu/lib.sh
. "$SRCDIR/tests/pmu/lib.sh"
need_emulator

monster info >info.txt
assert_has info.txt '6 general and 1 fixed counters'
assert_has info.txt 'Neoverse N1.*arm-41-d0c'
assert_has info.txt 'in a virtual machine'
monster list --available --names >names.txt
assert_has names.txt '^cpi$'
if grep -E '^(l1-miss-ratio|LLC-loads|fp-percent)$' names.txt; then fail "listed but unusable"; fi

pmu=$(basename /sys/bus/event_source/devices/armv8*)
count() { monster -e "$1" -I 0 -o "$2" -- "$BUILDDIR/examples/bandwidth" 1 1500 >/dev/null; }
count "$pmu/event=0x8,name=truth/u" truth.csv
assert_between 'coverage of one event' "$(csv_column truth.csv coverage)" 1 1
truth=$(csv_column truth.csv truth)

events=
for i in 1 2 3 4 5 6 7 8 9 10 11 12; do events="$events,$pmu/event=0x8,name=e$i/u"; done
count "$events" twelve.csv
assert_has twelve.csv estimated
assert_between 'coverage of twelve' "$(csv_column twelve.csv coverage)" 0.4 0.5
for i in 1 2 3 4 5 6 7 8 9 10 11 12; do
    assert_between "e$i / truth" "$(csv_column twelve.csv "e$i" | awk "{ print \$1 / $truth }")" 0.98 1.02
done

# A shortcut's events take their turns together, so its ratio is exact.
count "cpi:u$events" cpi.csv
assert_between 'cpi beside twelve events' "$(csv_column cpi.csv cpi:u)" 1.999 2.001
