#!/bin/bash
# flamegraph.pl reads folded stacks, with the same totals.
. "$SRCDIR/tests/support/consumers.sh"
need_consumer flamegraph.pl

known_profile shop shikari.data
expect_status 0 shikari export --weight samples -o shop.folded
expect_status 0 perl "$(command -v flamegraph.pl)" shop.folded
assert_lacks err .
assert_has out '<title>all \(1,000 samples, 100%\)'
assert_has out '<title>main \(730 samples, 73.00%\)'
assert_has out '<title>read_token \(300 samples'
assert_has out '<title>\(1\) ends in_42 \(10 samples'
assert_has out '<title>.img src=x onerror=window.hacked=1. \(10 samples'
