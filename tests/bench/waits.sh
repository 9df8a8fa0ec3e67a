#!/bin/bash
# How much recording waits slows two threads that do nothing but wake each other, beside perf.
# shellcheck source=tests/support/record.sh
. "$SRCDIR/tests/support/record.sh"
need_root
need perf taskset

perf=(perf record -q -N -B -o perf.data -m 4096 -e context-switches -c 1)
ours=(shikari record -q)

# round_trip COMMAND...: in nanoseconds, by the workload's own clock.
round_trip() { for _ in 1 2 3; do "$@" "${place[@]}" contended ping-pong 50000; done | median; }
row() { echo "  $1: $(calculate %.2f "$(round_trip "${@:2}") / $bare") times"; }

for cpus in 0 "0-$(($(nproc) - 1))"; do
    place=(taskset -c "$cpus")
    bare=$(round_trip)
    echo "a ping-pong on CPUs $cpus takes $bare ns a round, and under"
    row "--preset wall" "${ours[@]}" --preset wall --
    row "--preset wall, always with whole copies" "${ours[@]}" --preset wall --stack-size 65528 --
    row "perf with frame pointers" "${perf[@]}" -g --
    row "perf with whole copies and switches" "${perf[@]}" --call-graph dwarf,65528 --switch-events --
    has_tracefs || continue
    row "--preset waits, with wakers" with_tracefs "${ours[@]}" --preset waits --
    row "perf with frame pointers, switches and wakers" \
        with_tracefs "${perf[@]}" -e sched:sched_waking -g --switch-events --
done
