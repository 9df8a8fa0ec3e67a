#!/bin/bash
# Whole stacks, file size and the time to start and end, beside perf.
# shellcheck source=tests/support/record.sh
. "$SRCDIR/tests/support/record.sh"
need perf sqlite3

milliseconds() {
    local start=$EPOCHREALTIME
    "$@" >/dev/null 2>&1
    calculate '%.1f\n' "($EPOCHREALTIME - $start) * 1000"
}
ours=$(for _ in {1..11}; do milliseconds shikari record -- true; done | median)
theirs=$(for _ in 1 2 3; do milliseconds perf record -N -- true; done | median)
echo "record -- true: shikari $ours ms, perf $theirs ms," \
    "ratio $(calculate %.3f "$ours / $theirs") (target: at most 0.15)"

# perf_whole_share FILE: a stack is whole if it holds the frame that calls main.
perf_whole_share() {
    perf script -i "$1" --no-inline -F ip,sym 2>/dev/null |
        awk -v RS= '{ all++ } /__libc_start|_dl_start/ { whole++ }
            END { printf "%.1f", all ? 100 * whole / all : 0 }'
}

# perf_stacks MODE COMMAND...: perf's whole stacks and file size with that --call-graph. The
# buffer is large enough for the longest stack copy.
perf_stacks() {
    perf record -q -N -F 1000 -m 1024 --call-graph "$1" -o "$1.perf" -- "${@:2}" >/dev/null
    echo "  perf --call-graph $1: $(perf_whole_share "$1.perf")% in $(stat -c %s "$1.perf") bytes"
    perf record -q -N -F 1000 -m 1024 --call-graph "$1" -z -o packed.perf -- "${@:2}" >/dev/null
    echo "    with -z: $(perf_whole_share packed.perf)% in $(stat -c %s packed.perf) bytes"
}

# compare NAME COMMAND...
compare() {
    local mode
    shikari record -q -o "$1.data" -- "${@:2}" >/dev/null
    echo "$1, whole stacks: shikari $(whole_share -i "$1.data")% (target: 98%)" \
        "in $(stat -c %s "$1.data") bytes"
    for mode in fp dwarf dwarf,65528; do
        perf_stacks "$mode" "${@:2}"
    done
}

compare sqlite3 sqlite3 :memory: "$(sqlite_query 500000)"
ours=$(stat -c %s sqlite3.data) theirs=$(stat -c %s dwarf,65528.perf)
echo "sqlite3, file size: $(calculate %.2f "100 * $ours / $theirs")% of perf's with dwarf,65528" \
    "(target: at most 1%)"

cc1=$(gcc -print-prog-name=cc1)
[[ -x $cc1 ]] || skip "gcc's cc1 is not installed"
c_source 40 >big.c
compare cc1 "$cc1" -quiet -O2 big.c -o big.s
