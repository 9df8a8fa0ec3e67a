#!/bin/sh
# Sampling on hardware counters.
# shellcheck source=tests/pmu/lib.sh
. "$SRCDIR/tests/pmu/lib.sh"

# samples PATTERN [OPTION...]
samples() {
    pattern=$1
    shift
    shikari export --format folded --weight samples "$@" 2>/dev/null |
        awk -v pattern="$pattern" '$0 ~ pattern { sum += $NF } END { print sum + 0 }'
}

# A real core takes about a cycle a turn, and the kernel needs a few ticks to find the period.
turns=50000000
is_emulated || turns=500000000
shikari record -- sampled timed $turns >milliseconds 2>err
assert_has err 'cycles'
# One a millisecond, by the program's own clock, and more until the kernel has found the period.
assert_between "samples of time in the loop" "$(samples 'main;timed;known_loop')" 5 \
    "$(awk '{ print 2 * $1 + 50 }' milliseconds)"

if is_emulated; then
    # 50 million turns of two instructions take 200 million cycles. The recorder shares the CPU and
    # its counter, so each time that it runs the loop may gain or lose part of a period.
    shikari record -q -a -e cycles:u -c 1000000 -- sampled timed 50000000 >/dev/null
    assert_between "system-wide samples in the loop, under main" \
        "$(samples '^_start;.*main;timed;known_loop' --process sampled)" 194 206
    shikari record -q -a -e cycles -c 1000000 -- sampled timed 50000000 >/dev/null
    assert_between "the same with the kernel's cycles" \
        "$(samples '^_start;.*main;timed;known_loop' --process sampled)" 194 226

    echo 1000 >/proc/sys/kernel/perf_event_max_sample_rate
    shikari record -e cycles:u -c 200000 -- sampled timed 20000000 >/dev/null 2>err
    assert_has err 'throttled'
    shikari record -F 5000 -- true 2>err
    assert_has err 'only 1000 samples a second'
    echo 100000 >/proc/sys/kernel/perf_event_max_sample_rate

    shikari record -q --preset waits -- sampled waits
    assert_between "waits under the sleep's caller" "$(samples 'main;.*sleep_long;')" 1 10

    sampled hung >ready &
    until grep -qs ready ready; do sleep 0.1; done
    shikari record -q --preset waits -p $! -d 100ms
    kill $!
    assert_between "a thread that was already hung" "$(samples 'main;.*wait_for_ever;')" 1 10
    exit
fi

set -- --
if is_root; then set -- -a --; fi
shikari record -q -e cache-misses "$@" sampled chase 30000000
shikari report --process sampled --format csv >flat.csv 2>/dev/null
[ "$(csv_column flat.csv function | sed -n 1p)" = chase_pointers ] ||
    fail "chase_pointers does not top the cache misses: $(head -n 5 flat.csv)"
