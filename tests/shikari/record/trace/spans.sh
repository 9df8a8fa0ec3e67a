#!/usr/bin/env bash
# The remote hook starts, stops, labels and marks each preloaded preset.
. "$SRCDIR/tests/support/trace.sh"

trace calls 0 --paused -- traced_spans
assert_equal "calls in the span" "$(weigh calls '^;main;work;$' --label span)" 2
assert_equal "all calls" "$(weigh calls .)" 2

trace files 0 --paused -- traced_spans
assert_weights work calls=6

if is_sanitized; then skip_rest "the workload has the sanitizer's malloc"; fi
trace allocations 0 --paused -- traced_spans
assert_weights work bytes=6000 live-bytes=6000 leaked-bytes=0
assert_equal "bytes in the span" "$(weigh bytes ';work;' --label span)" 6000
assert_equal "bytes since the mark" "$(weigh bytes ';work;' --since late)" 4000
assert_equal "live bytes since the mark" "$(weigh live-bytes ';work;' --since late)" 4000
