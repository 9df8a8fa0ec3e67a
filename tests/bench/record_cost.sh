#!/bin/bash
# What recording costs the target and the recorder, beside perf.
# shellcheck source=tests/support/record.sh
. "$SRCDIR/tests/support/record.sh"
need perf sqlite3

perf=(perf record -q -N -o perf.data -F 1000 --call-graph 'dwarf,65528' -m 1024 --)

taken() { for _ in 1 2 3; do "$@" sampled gaps 400; done | median; }
idle=$(taken)
echo "time taken from a busy thread at 1 kHz:" \
    "shikari $(calculate %.1f "$(taken shikari record -q --) - $idle")% (target: at most 3%)," \
    "perf dwarf,65528 $(calculate %.1f "$(taken "${perf[@]}") - $idle")%"

# The target times itself. Runs alternate, and the fastest of each kind is the least disturbed.
printf '.timer on\n%s\n' "$(sqlite_query 100000)" >short.sql
seconds() { "$@" sqlite3 :memory: '.read short.sql' | awk '/^Run Time/ { print $4 }'; }
for round in {1..9}; do
    seconds >>bare
    seconds shikari record -q -- >>ours
    ((round % 3)) || seconds "${perf[@]}" >>theirs
done
slowdown() { calculate %.1f "100 * ($(sort -g "$1" | sed -n 1p) / $(sort -g bare | sed -n 1p) - 1)"; }
echo "sqlite3 at 1 kHz is slowed by: shikari $(slowdown ours)% (target: at most 3%)," \
    "perf dwarf,65528 $(slowdown theirs)%"

# The command reads its parent's accounts, so that starting and naming are left out.
cat >watched.sh <<'SCRIPT'
used() { cat /proc/$PPID/task/*/schedstat | awk '{ sum += $1 } END { printf "%.0f", sum }'; }
before=$(used)
"$@" >/dev/null
after=$(used)
echo $((after - before)) $(awk '/^RssAnon/ { print $2 }' /proc/$PPID/status)
SCRIPT
read -r busy _ <<<"$(shikari record -F 10k -- sh watched.sh sqlite3 :memory: \
    "$(sqlite_query 300000)" 2>summary)"
samples=$(weigh . samples)
lost=$(grep -Eo '[0-9,]+ of [0-9,]+ samples' summary || echo none)
skipped=$(grep -Po 'skipped \K[0-9,]+' summary || echo none)
echo "sqlite3 at 10 kHz: $samples samples, lost: $lost (target: none), skipped by the kernel: $skipped"
echo "the recorder's CPU time, for waking, copying, unwinding and writing:" \
    "$(calculate %.2f "$busy / $samples / 1000") us a sample" \
    "(target for unwinding: 3)"

memory() { shikari record -q -F 10k "${@:3}" -- sh watched.sh sampled "$1" "$2" | cut -d' ' -f2; }
echo "recorder's heap at 10 kHz: $(memory busy 300) kB after 0.3 s, $(memory busy 3000) kB after 3 s"
echo "with --window 100ms, and no stack twice: $(memory varied 1000 --window 100ms) kB after 1 s," \
    "$(memory varied 3000 --window 100ms) kB after 3 s"

shikari record -q -o killed.data -- sampled busy 3500 >/dev/null &
sleep 3
{ kill -KILL $! && wait $!; } 2>/dev/null || true
echo "killed after 3 s: $(calculate %.2f "$(weigh 'main;.*spin' time -i killed.data) / 1e9") s" \
    "of named samples (target: 2)"
sleep 1
