#!/usr/bin/env bash
# Time and memory at the usual size and at ten times it. Each result is checked against its known
# value. The figures include the measured program, so its cost alone is given too.
# shellcheck source=tests/support/record.sh
. "$SRCDIR/tests/support/record.sh"
need /usr/bin/time python3

hits=mem:$(row_counts address):x
has_breakpoints "$hits" || skip "this kernel has no breakpoints"
(($(ulimit -Hn) >= 4100 * $(nproc --all))) || skip "the hard limit on descriptors is too low"

# note_cost COMMAND...: leaves in `cost` its wall, user and system seconds, and the peak kilobytes of
# its largest process.
note_cost() {
    local TIMEFORMAT='%3R %3U %3S'
    { time /usr/bin/time -f %M -o peak "$@" >out 2>err; } 2>cost || fail "$1 failed: $(cat err)"
    cat peak >>cost
}

# row TITLE SIZE CASE [ARGUMENT...]: runs `CASE SIZE ARGUMENT...` at both sizes.
row() {
    "$3" "$2" "${@:4}"
    mv cost usual
    "$3" $((10 * $2)) "${@:4}"
    cat usual cost | xargs | awk -v title="$1" -v size="$2" '{
        printf "%-30s %7d %7.3f %7.1f %9.3f %7.1f %7.1f\n", title, size, $1, $4 * 1024 / 1e6,
            $5, $8 * 1024 / 1e6, ($6 + $7) / ($2 + $3) }'
}

alone() { note_cost row_counts "$2" "$1"; }

# Each thread and process of `crowd` and `churn` hits the breakpoint once.
hits_due() { if [[ $2 == churn ]]; then echo $((2 * $1)); else echo "$1"; fi; }
count() {
    note_cost monster -e "$hits,page-faults,task-clock" -I 100ms "${@:3}" -o run.csv -- row_counts "$2" "$1"
    assert_equal hits "$(csv_sum run.csv "$hits")" "$(hits_due "$@")"
}
record() {
    note_cost shikari record -e "$hits" -c 1 --stack-size 2k -- row_counts "$2" "$1"
    assert_equal samples "$(weigh ';hit ' samples)" "$(hits_due "$@")"
}

# attach THREADS COMMAND...: to threads that sleep throughout.
attach() {
    rm -f gate
    mkfifo gate
    exec 3<>gate
    in_background row_counts crowd "$1" <gate 3>&-
    note_cost "${@:2}" -p "$pid" -d 10ms
    exec 3>&-
    wait "$pid"
}
attach_count() {
    attach "$1" monster -e page-faults,task-clock -I 0 --split thread -o run.csv
    assert_equal threads "$(csv_column run.csv part | grep -cvx other)" $(($1 + 1))
}
attach_record() {
    attach "$1" shikari record -e page-faults
    assert_equal "samples of sleepers" "$(weigh . samples)" 0
}

export HPC_EVENTS=page-faults,task-clock HPC_OUTPUT=regions.csv
region_threads() {
    note_cost markers "threads=$1" [ begin=work touch=1 end=work ]
    assert_equal calls "$(csv_sum regions.csv calls)" "$1"
}
region_processes() {
    rm -rf forked
    mkdir forked
    HPC_OUTPUT=forked/%p.csv note_cost markers "repeat=$1" [ fork [ begin=work end=work ] ]
    assert_equal reports "$(cat forked/* | grep -c '^work,1,')" "$1"
}
region_names() {
    note_cost many_regions "$2" "$1"
    assert_equal regions "$(grep -c '^r[0-9]*,1,' regions.csv)" "$1"
}

events() { seq -f 'page-faults/name=f%g/' -s , "$1"; }
count_events() {
    note_cost monster -e "$(events "$1")" -I 10ms -o events.json -- row_counts hits 100000
    monster show events.json -o run.csv
    assert_between "the last event" "$(csv_sum run.csv "f$1")" 10000 10500
}
show_formulas() {
    count_events "$1"
    note_cost monster show events.json -I 0 -o run.csv -s "$(seq "$1" | sed 's/.*/g&=2*f&/' | paste -sd ,)"
    assert_between "the last formula" "$(csv_sum run.csv "g$1")" 20000 21000
}
region_events() {
    HPC_EVENTS=$(events "$1") note_cost markers repeat=1000 [ begin=work touch=1 end=work ]
    assert_between "the last event" "$(csv_sum regions.csv "f$1")" 1000 1010
}

# The worst case for memory: no stack comes twice, and each is 60 calls deep.
record_samples() {
    note_cost shikari record -e cpu-clock -F 20k --stack-size 4k -- sampled varied $(($1 / 20))
    assert_between samples "$(weigh . samples)" $(($1 / 2)) $((2 * $1))
}
show_rows() {
    awk -v rows="$1" 'BEGIN {
        print "{\"format\":\"monster-run\",\"version\":1,\"columns\":[{\"name\":\"a\",\"kind\":\"count\"}]}"
        for (i = 1; i <= rows; i++) printf "{\"time\":%d,\"seconds\":1,\"values\":{\"a\":%d}}\n", i, i
        printf "{\"end\":{\"seconds\":%d,\"values\":{\"a\":%.0f}}}\n", rows, rows * (rows + 1) / 2 }' >rows.json
    note_cost monster show rows.json --summary --from 0s -o run.csv
    assert_equal total "$(csv_sum run.csv total)" $(($1 * ($1 + 1) / 2))
}

printf '%-30s %7s %15s %17s %7s\n' '' usual 'at that size' 'at ten times' CPU \
    '' size 's      MB' 's      MB' ratio
row 'threads: the program alone' 200 alone crowd
row '  monster' 200 count crowd
row '  monster --split thread' 200 count crowd --split thread
row '  monster -p' 200 attach_count
row '  shikari record' 200 record crowd
row '  shikari record -p' 200 attach_record
row '  regions' 200 region_threads
row 'processes: the program alone' 500 alone churn
row '  monster' 500 count churn
row '  monster --split process' 500 count churn --split process
row '  shikari record' 500 record churn
row '  regions' 100 region_processes
row 'events: monster' 50 count_events
row '  monster show, formulas' 50 show_formulas
row '  regions' 50 region_events
row 'regions: one after another' 1000 region_names flat
row '  nested' 1000 region_names nested
row 'samples: shikari record' 10000 record_samples
row '  monster show, rows' 100000 show_rows
