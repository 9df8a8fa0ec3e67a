#!/usr/bin/env bash
# The examples of counter sets and of the collector do what they say.
# shellcheck source=tests/support/lib.sh
. "$SRCDIR/tests/support/lib.sh"
need_perf

assert_between "lines of the bracket example" "$(wc -l <"$SRCDIR/examples/bracket.c")" 1 29
expect_status 0 "$BUILDDIR/examples/bracket"
assert_has out '^task-clock +[0-9.]+ m?s'
expect_status 1 "$BUILDDIR/examples/bracket" page-fautls
assert_has err 'page-faults'

expect_status 7 "$BUILDDIR/examples/mini-monster" page-faults sh -c 'row_counts pages 20000; sleep 0.15; exit 7'
total=$(awk '$1 == "page-faults" { gsub(",", "", $2); print $2 }' out)
assert_between "the total" "$total" 20000 21000
assert_equal "the sum of the rows" "$(awk '$1 ~ /^[0-9.]+$/ { sum += $2 } END { print sum }' out)" "$total"
