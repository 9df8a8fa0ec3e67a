#!/bin/sh
# Regions on a PMU: the tare makes a loop's instruction count exact, and brackets are cheap.
# shellcheck source=tests/pmu/lib.sh
. "$SRCDIR/tests/pmu/lib.sh"
export HPC_EVENTS=instructions:u HPC_OUTPUT=r.csv
# A real PMU counts an instruction or so for each interrupt.
low=199995 high=200005
is_emulated || low=199800 high=200200

check_tare() {
    HPC_REGION_OPTIONS=tare markers loop=100000
    assert_between "a loop of 200,000 instructions, $1" "$(csv_column r.csv instructions:u)" \
        "$low" "$high"
}
check_tare "by system call"
allow_user_reads
check_tare "read in user space"
markers loop=100000
assert_between "the same without the tare" "$(csv_column r.csv instructions:u)" 200010 210000

is_emulated || skip_rest "only the emulated PMU gives the other exact counts"
HPC_EVENTS=cycles:u,instructions:u,cpi markers loop=1000000
assert_between cpi "$(csv_column r.csv cpi)" 1.99 2.01
assert_between "the least cpi of a call" "$(csv_column r.csv cpi.minimum)" 1.99 2.01

assert_between "instructions of a begin and an end" "$(region_cost | cut -d' ' -f1)" 50 600
assert_between "what a tared region keeps of each empty one inside it" \
    "$(HPC_REGION_OPTIONS=tare region_cost | cut -d' ' -f2)" 0 8
