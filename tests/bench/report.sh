#!/usr/bin/env bash
# A tree report on the compiler beside perf's, and reports on one and ten million samples.
. "$SRCDIR/tests/support/lib.sh"
need perf gcc /usr/bin/time
need_perf

# measure TIMES COMMAND...: the least seconds of so many runs, and that run's peak megabytes.
measure() {
    local i start
    for ((i = 0; i < $1; i++)); do
        start=$EPOCHREALTIME
        /usr/bin/time -f %M -o peak "${@:2}" >/dev/null 2>&1
        echo "$start $EPOCHREALTIME $(cat peak)"
    done | awk '{ printf "%.3f %.0f\n", $2 - $1, $3 * 1024 / 1e6 }' | sort -n | sed -n 1p
}

for ((i = 0; i < 120; i++)); do
    echo "int f$i(int *a, int n) { int s = 0; for (int i = 0; i < n; i++) for (int j = 0; j < $i; j++)" \
        "s += a[i * j] ^ (s >> 3); return s; }"
done >input.c
compile=("$(gcc -print-prog-name=cc1)" -quiet -O3 -funroll-loops input.c -o /dev/null)
shikari record -q -e cpu-clock -F 1000 -- "${compile[@]}"
# The setting with which perf's stacks are complete too.
perf record -q -o perf.data -e cpu-clock -F 1000 --call-graph dwarf,65528 -- "${compile[@]}"
read -r ours _ < <(measure 3 shikari report --view tree)
read -r peer _ < <(measure 2 perf report -i perf.data --stdio --no-inline)
awk -v ours="$ours" -v peer="$peer" -v samples="$(shikari report | grep -o '^[0-9,]* samples')" 'BEGIN {
    printf "tree of cc1, %s: shikari %.3f s, perf %.3f s, ratio %.3f (target: at most 0.2)\n", samples, ours, peer, ours / peer }'

# 5,000 functions, stacks of up to 64 frames, and a new stack for every fourth sample.
make_recording million.data 1000000 5000 4
read -r seconds megabytes < <(measure 3 shikari report million.data --view tree)
echo "tree of a million samples: $seconds s, $megabytes MB (target: about 1 s and 200 MB)"
make_recording ten.data 10000000 5000 4
read -r seconds megabytes < <(measure 1 shikari report ten.data --view tree)
echo "tree of ten million samples: $seconds s, $megabytes MB (target: at most 10 s and 2,000 MB)"
