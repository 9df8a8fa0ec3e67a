#!/usr/bin/env bash
# Simulated instruction counts equal those of single-stepping, and repeat.
. "$SRCDIR/tests/support/lib.sh"
! is_sanitized || skip "a sanitizer's allocator does not do the same work twice"

status=0
"$BUILDDIR/tests/simulator/stretches" >counts || status=$?
((status != 77)) || skip "ptrace is not allowed here"
assert_equal "the status" $status 0
while read -r name stepped simulated again; do
    assert_equal "the instructions of $name" "$simulated $again" "$stepped $stepped"
done <counts
assert_has counts '^loop 3002 '
assert_has counts '^repeated-store 5 '
assert_has counts '^signal [0-9]{2,} '
assert_has counts '^throw [0-9]{4,} '
grep -q '^query' counts || skip_part "libsqlite3 is not installed"
