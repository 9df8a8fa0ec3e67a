#!/bin/bash
# monster's rows add up exactly, whatever ends them and however they are split.
# shellcheck source=tests/support/lib.sh
. "$SRCDIR/tests/support/lib.sh"
need_perf

hits=mem:$(row_counts address):x
has_breakpoints "$hits" || skip "this kernel has no breakpoints"

# adds_up FILE HITS: in every column the rows make the total that the counters themselves read.
adds_up() {
    python3 - "$1" "$hits" "$2" <<'END'
import json, sys
header, *rows, end = (json.loads(line) for line in open(sys.argv[1]))
for name, total in end["end"]["values"].items():
    added = sum(row["values"][name] or 0 for row in rows)
    assert added == total, f"{sys.argv[1]}: the rows of {name} make {added}, not {total}"
assert end["end"]["values"][sys.argv[2]] == int(sys.argv[3]), end
END
}

# Thousands of short threads and processes.
timed monster -e "$hits,page-faults,task-clock" -I 1ms -o churn.json -- row_counts churn 1500 2>err
adds_up churn.json 3000
assert_between "rows" "$(wc -l <churn.json)" 10 $((elapsed_ms + 3))

for split in thread process cpu socket; do
    monster -e "$hits,page-faults" -I 5ms --split "$split" -o "$split.json" \
        -- row_counts hits 1000 3 2>err
    adds_up "$split.json" 3000
    assert_has err "^$split +$hits +page-faults"
done
monster -e "$hits" -I 0 --split thread -o thread.csv -- row_counts hits 1000 3 2>err
assert_equal "threads with 1,000 hits" "$(csv_column thread.csv "$hits" | grep -cx 1000)" 3
monster -e resident-memory -I 0 --split process -- sh -c 'sleep 0.1; sleep 0.1' 2>err
assert_has err 'resident-memory is an upper bound'
monster show cpu.json -I 0 -o cpu.csv
assert_has cpu.csv ',cpu[0-9]+,'

# Rows by event.
monster --every "100:$hits" -e "$hits,page-faults" -o every.csv -- row_counts hits 1050 2>err
assert_equal "the rows" "$(csv_column every.csv "$hits" | xargs)" \
    "100 100 100 100 100 100 100 100 100 100 50"
assert_equal "faults in rows 2 to 10" "$(csv_column every.csv page-faults | sed -n 2,10p | sort -u)" 10
expect_status 125 monster --every "100:$hits" -a -d 10ms
assert_has err 'thread'

# gather THREADS: starts $crowd, whose threads wait for release.
gather() {
    mkfifo "gate$1"
    row_counts crowd "$1" <"gate$1" >"crowd$1.out" &
    crowd=$!
    end_at_exit "$crowd"
    exec 3>"gate$1"
    wait_for grep -qs ready "crowd$1.out"
}
# release FILE TARGET...: attaches under a soft limit of 1,024 descriptors, and lets the crowd go.
# The run ends with its target.
release() {
    (
        ulimit -Sn 1024 2>/dev/null || true
        exec monster -e "$hits,page-faults" -I 20ms -o "$@" 2>err 3>&-
    ) &
    local tool=$!
    end_at_exit "$tool"
    wait_for grep -qs '"values"' "$1"
    exec 3>&-
    wait "$tool"
}

# -t counts the threads named, and none of their siblings.
gather 5
release few.json \
    -t "$(find "/proc/$crowd/task" -mindepth 1 -maxdepth 1 ! -name "$crowd" -printf '%f\n' | sed -n 1,2p)"
adds_up few.json 2

if (($(ulimit -Hn) < 4200)); then
    skip_rest "the hard limit of $(ulimit -Hn) descriptors is too low for 2,000 threads"
fi
gather 2000
release crowd.json -p "$crowd"
adds_up crowd.json 2000
