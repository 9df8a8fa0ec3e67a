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

# compare NAME COMMAND...
compare() {
    shikari record -q -o "$1.data" -- "${@:2}" >/dev/null
    perf record -q -N -F 1000 -g -o plain.perf -- "${@:2}" >/dev/null
    perf record -q -N -F 1000 --call-graph dwarf -o dwarf.perf -- "${@:2}" >/dev/null
    echo "$1, whole stacks: shikari $(whole_share -i "$1.data")% (target: 98%)," \
        "perf -g $(perf_whole_share plain.perf)%," \
        "perf --call-graph dwarf $(perf_whole_share dwarf.perf)%"
}

query=$(sqlite_query 500000)
compare sqlite3 sqlite3 :memory: "$query"
perf record -q -N -F 1000 -m 1024 --call-graph dwarf,65528 -o full.perf -- \
    sqlite3 :memory: "$query" >/dev/null
ours=$(stat -c %s sqlite3.data) theirs=$(stat -c %s full.perf)
echo "sqlite3, file size: shikari $ours bytes, perf dwarf,65528 $theirs bytes," \
    "$(calculate %.2f "100 * $ours / $theirs")% (target: at most 1%)"

cc1=$(gcc -print-prog-name=cc1)
[[ -x $cc1 ]] || skip "gcc's cc1 is not installed"
c_source 40 >big.c
compare cc1 "$cc1" -quiet -O2 big.c -o big.s
