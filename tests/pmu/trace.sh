#!/bin/sh
# The preloaded presets need no PMU, but the emulator is where their arm64 code runs.
. "$SRCDIR/tests/pmu/lib.sh"
need_emulator

# assert_weight WEIGHT PATTERN VALUE
assert_weight() {
    shikari export --format folded --weight "$1" >stacks 2>err || fail "$(cat err)"
    assert_between "$1 of $2" \
        "$(awk -v pattern="$2" '$0 ~ pattern { sum += $NF } END { print sum + 0 }' stacks)" "$3" "$3"
}

shikari record --preset allocations -- heap_blocks all 2>err || [ $? = 7 ] || fail "$(cat err)"
assert_weight bytes '^_start;.*main;.*churn' 300000
assert_weight leaked-bytes ';leak[ ;]' 10000
assert_weight leaked-bytes ';keep' 0

shikari record --preset heap-check -- heap_errors make drop again write=3 crash 2>err ||
    [ $? = 139 ] || fail "$(cat err)"
assert_weight errors '^.double-free.;.*main;make;.freed.;.*main;drop;.found.;.*main;drop_again ' 1
assert_weight errors '^.write-after-free.;.*;drop;.found at SIGSEGV.;_start;.*main;crash ' 1

shikari record --preset files -- file_calls >out 2>err || fail "$(cat err)"
assert_weight calls '^_start;.*use_stream' 5

for pair in 'switch=coroutine' 'crash=^_start;.*main;.*coroutine' 'fiber=^[^[]*in_fiber' \
    'signal=^_start;.*take_signal;.*in_handler;realigned' 'limits=work_in_thread' 'sandbox=main'; do
    shikari record --preset files -- rough_host "${pair%=*}" 2>err || fail "$(cat err)"
    assert_weight calls "${pair#*=}(;.*)?;work[ ;]" 1
done

shikari record --preset calls -- probed_calls 15 >out 2>err || fail "$(cat err)"
assert_weight calls '^main;fib' 1973
