#!/bin/bash
# Follows doc/guide/tutorial.md: runs its sh blocks and applies its diff blocks, in order.
. "$SRCDIR/tests/support/lib.sh"
need patch
need_perf

install -m 644 "$SRCDIR/examples/mandelbrot.c" .
read -ra compiler <<<"$CC"
cc() { command "${compiler[@]}" "$@"; }

# The output of the Nth sh block goes to the file N.log.
awk '
    /^```sh$/ { print "{"; ending = "} >" ++blocks ".log 2>&1"; next }
    /^```diff$/ { print "patch -s -F0 mandelbrot.c <<\"END\""; ending = "END"; next }
    /^```$/ && ending { print ending; ending = ""; next }
    ending { print }
' "$SRCDIR/doc/guide/tutorial.md" >steps.sh
# shellcheck source=/dev/null
. ./steps.sh

assert_has 1.log 'libm'
assert_has 2.log 'shade +mandelbrot'
assert_has 2.log 'pow.* +libm'
assert_has 2.log 'hypot.* +libm'
assert_has flame.svg '<title>escape_time in mandelbrot'
assert_has 5.log '[0-9]%.* while \(steps < LIMIT && hypot'
assert_has 6.log ' channel '
assert_has report.html escape_time

shikari export -i after.data --format folded -o after.folded 2>/dev/null
assert_has after.folded escape_time
assert_lacks after.folded hypot
