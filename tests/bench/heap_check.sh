#!/usr/bin/env bash
# The preset heap-check beside valgrind's memcheck. Each time is the best of three, in seconds.
. "$SRCDIR/tests/support/lib.sh"
. "$SRCDIR/tests/support/heap_programs.sh"
need valgrind sqlite3 /usr/bin/python3 git

best() {
    local start
    for _ in $(seq "${RUNS:-3}"); do
        start=$EPOCHREALTIME
        "$@" >/dev/null 2>&1
        echo "$start $EPOCHREALTIME"
    done | awk '{ t = $2 - $1; if (NR == 1 || t < least) least = t } END { print least }'
}

measure() {
    awk -v name="$1" -v alone="$(best "${@:2}")" -v peer="$(best valgrind -q "${@:2}")" \
        -v ours="$(best shikari record --preset heap-check -- "${@:2}")" 'BEGIN {
        printf "%s: alone %.2f s, heap-check %.2f s, valgrind %.2f s\n", name, alone, ours, peer
        printf "  %.2f of valgrind'\''s time (target: 0.2)\n", ours / peer }'
}
each_heap_program 10 measure
measure 'only malloc and free' heap_uses 5000000
