#!/bin/bash
# The examples of regions, the remote hook and the hotkey do what their comments say.
# shellcheck source=tests/support/own_network.sh
. "$SRCDIR/tests/support/own_network.sh"
# shellcheck source=tests/support/lib.sh
. "$SRCDIR/tests/support/lib.sh"
need python3
need_perf
examples=$BUILDDIR/examples

expect_status 0 "$examples/regions"
assert_has err '^round +5 '
assert_has err '^fill +5 '

"$examples/remote"
monster --paused -I 0 -e task-clock,page-faults -o rows.csv -- "$examples/remote" 2>err
assert_equal labels "$(csv_column rows.csv label | paste -sd,)" "by rows,by columns"
assert_between "faults after the warm-up" "$(csv_sum rows.csv page-faults)" 0 300

"$examples/hotkey" >phases &
end_at_exit $!
wait_for grep -q calm phases
kill $!
expect_status 143 wait $!
