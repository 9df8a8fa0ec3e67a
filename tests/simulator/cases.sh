#!/usr/bin/env bash
# Signals, threads, children and changing code do in the simulator what they do natively, in a
# launched command and in a region, and no part of them goes uncounted.
. "$SRCDIR/tests/support/lib.sh"
! is_sanitized || skip "a sanitizer has signal handlers and an alternate stack of its own"
cases=$BUILDDIR/tests/simulator/cases

# simulated EVENTS CASE
simulated() {
    expect_status 0 monster --simulate -I 0 -e "$1" -o run.csv -- "$cases" "$2"
    assert_equal "the flags of $2" "$(csv_column run.csv flags)" simulated
}

"$cases" >names
assert_between "the number of cases" "$(wc -l <names)" 17 64
while read -r name; do
    "$cases" "$name"
    simulated instructions "$name"
    simulated instructions,cycles,memory-write-bytes "$name"
    HPC_SIMULATE=1 HPC_EVENTS=instructions,cycles HPC_OUTPUT=region.csv expect_status 0 "$cases" "$name"
    assert_equal "the flags of $name in a region" "$(csv_column region.csv flags)" simulated
done <names

# With little address space the code cache is small, and this fills it several times.
(ulimit -v 400000 && REWRITES=20000 simulated instructions,cycles threads_translate_and_are_cancelled)
