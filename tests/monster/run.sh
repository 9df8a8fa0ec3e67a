#!/bin/bash
# monster run: formats, exit statuses, where output goes, and what is refused.
# shellcheck source=tests/support/own_network.sh
. "$SRCDIR/tests/support/own_network.sh"
# shellcheck source=tests/support/lib.sh
. "$SRCDIR/tests/support/lib.sh"

expect_status 0 monster help
assert_has out ^Usage:
expect_status 0 monster --version
assert_has out '^monster [0-9]+\.[0-9]+'

# refused PATTERN ARGUMENT...
refused() {
    expect_status 125 monster "${@:2}" -- touch ran
    assert_has err "$1"
    [[ ! -e ran ]] || fail "the command ran despite: ${*:2}"
}
refused 'did you mean --interval' --intreval 1s
refused 'no option -Z' -Z
refused '-I: .*fast' -I fast
refused 'table, csv, json or svg' --format xml
refused 'cpu, socket' --split core
refused 'N:EVENT' --every page-faults
refused 'choose one' --every 10:page-faults -I 1s
refused 'leave out --split' --every 10:page-faults --split cpu
refused '-o was given nothing' -o ''
refused '-r takes a number' -r 0
expect_status 125 monster -r 3 -a
assert_has err 'repeats a command'
expect_status 125 monster -e
assert_has err '-e needs a value'

need_perf
refused 100us -e page-faults -I 50us
refused "no column 'faults'; it has page-faults" -e page-faults --graph faults
refused 'send them to a file' -e page-faults --graph all --format csv
refused "a column 'time' already" -s time=page-faults
refused 'cannot write to missing/run.csv' -e page-faults -o missing/run.csv
echo precious >kept.csv
refused 'did you mean page-faults' -e page-fualts -o kept.csv
expect_status 127 monster -e page-faults -o kept.csv -- ./missing
expect_status 1 monster -e page-faults -r 3 -o kept.csv -- false
expect_status 125 monster compare -e page-faults -o kept.csv true false
assert_equal "an earlier file, after runs that failed" "$(cat kept.csv)" precious
seq 1000 >replaced.csv
expect_status 0 monster -e page-faults -I 0 -o replaced.csv -- true
assert_equal "the lines of a file that was longer" "$(wc -l <replaced.csv)" 2
if ! has_pmu; then
    refused 'no hardware counters' -s cpi
    assert_has err 'task-clock'
    expect_status 0 monster -- true
    assert_equal "mentions of what is missing" "$(grep -c 'no hardware counters' err)" 1
    assert_has err page-faults
    expect_status 0 monster -e cycles,page-faults --allow-absent --format csv -- true
    assert_equal "an absent column" "$(csv_column err cycles)" ""
    assert_has err not-counted
    expect_status 0 monster -e cycles -s ghz --allow-absent -- true
    assert_has err 'left empty cycles, ghz: .*no hardware counters'
    assert_equal "reasons for absent columns" "$(grep -c 'no hardware counters' err)" 1
fi

# The command keeps its stdout and its exit status.
expect_status 7 monster -e page-faults -- sh -c 'echo mine; exit 7'
assert_equal "stdout" "$(cat out)" mine
assert_has err '^page-faults +[0-9]+$'
expect_status 137 monster -e page-faults -- sh -c 'kill -9 $$'
expect_status 127 monster -e page-faults --format csv -- ./missing
assert_lacks err 'time,'
expect_status 127 monster shwo run.json
assert_has err 'did you mean show'
expect_status 126 monster -e page-faults -- ./kept.csv
# As in the shell, a part of PATH that cannot be searched does not make a missing command 126.
mkdir -m 0 locked
lend_to_user monster
# shellcheck disable=SC2016
expect_status 127 as_user sh -c 'PATH=$PATH:$0/locked monster -e user-time -- missing' "$TMP"
assert_has err 'missing: command not found'
rmdir locked
PATH=$PATH:$TMP/kept.csv expect_status 127 monster -e page-faults -- missing
PATH=$PATH:$TMP expect_status 126 monster -e page-faults -- kept.csv
expect_status 0 monster -e page-faults -d 50ms -- sleep 60
expect_status 0 monster -e page-faults -o - --format csv -- echo mine
assert_has err '^mine$'
assert_equal "the header" "$(head -n 1 out)" time,seconds,label,page-faults,coverage,flags

# CSV on stderr is nothing but CSV; a column asked for twice is there once.
expect_status 0 monster -s rate=page-faults/seconds -e task-clock,task-clock -I 0 --format csv \
    -- row_counts pages 1000
assert_equal "the header" "$(head -n 1 err)" time,seconds,label,rate,task-clock,coverage,flags
assert_equal "lines" "$(wc -l <err)" 2
assert_between "rate times seconds" \
    "$(awk -F, 'NR == 2 { print $2 * $4 }' err)" 1000 1300

# A row in which the target never ran is an exact zero.
monster -e page-faults -I 10ms -o idle.csv -- sleep 0.3 2>err
assert_has idle.csv '^[0-9.]+,[0-9.]+,,0,1,(user-only)?$'
assert_has err 'total +mean +minimum +median +p99 +maximum'

# What was never measured is absent, not zero.
monster --paused -e page-faults -- true 2>err
assert_has err '^page-faults +-$'
assert_has err 'never started'

# Levels are never summed.
monster -e resident-memory,user-time -I 10ms -q -- sleep 0.1 2>err
assert_has err '^resident-memory +level +[0-9.]+ [kM]B'
assert_lacks err '^ +time'

# Direct reads and writes reach the disk, so their pages are known. The programs are cached by now.
head -c 4M /dev/urandom >block
copy=(dd if=block of=copy bs=1M iflag=direct oflag=direct status=none)
if [[ $(stat -f -c %T .) == @(ext2/ext3|xfs) ]] && "${copy[@]}" && rm copy; then
    monster -e page-ins,page-outs -o pages.csv -- "${copy[@]}" 2>err
    pages=$(((4 << 20) / $(getconf PAGESIZE)))
    assert_between page-ins "$(csv_sum pages.csv page-ins)" "$pages" $((pages * 3 / 2))
    assert_between page-outs "$(csv_sum pages.csv page-outs)" "$pages" $((pages * 3 / 2))
else
    skip_part "page-ins need a file system on a disk"
fi

# Awkward labels survive every format as text.
label=$'=a,"b";<c>&\e[31m\n\xc3\xa9'
monster --paused -I 0 -e page-faults -o labels.json \
    -- markers "start=$label" touch=100 "mark=$label" stop start=plain touch=100 mark=plain stop 2>err
monster show labels.json -o labels.csv
assert_equal "the labels in CSV" "$(csv_column labels.csv label)" "'$label"$'\nplain'
is_sanitized || assert_between "the spans' faults" "$(csv_sum labels.csv page-faults)" 200 230
python3 - "$label" <<'END'
import json, sys
lines = [json.loads(line) for line in open("labels.json")]
assert [line["label"] for line in lines if "values" in line] == [sys.argv[1], "plain"], lines
assert [line["mark"] for line in lines if "mark" in line] == [sys.argv[1], "plain"], lines
END
monster show labels.json >table
monster show labels.json --graph all >>table
assert_lacks table $'\e'
assert_has table '\\x1b\[31m\\n'
monster show labels.json -o labels.svg
python3 -c 'import xml.dom.minidom as dom; dom.parse("labels.svg")'
assert_has labels.svg '&lt;c&gt;&amp;'

# Names expand, for MPI and Slurm.
OMPI_COMM_WORLD_RANK=5 monster -e page-faults -o 'rank-%r.json' -- true 2>err
assert_has rank-5.json '"rank":5'

# A full disk fails loudly, but neither ends the command nor loses the summary.
expect_status 125 monster -e page-faults -I 10ms -o /dev/full --format csv \
    -- sh -c 'sleep 0.1; echo finished'
assert_equal "complaints" "$(grep -c 'cannot write to /dev/full: No space left' err)" 1
assert_has err '^page-faults +[0-9]'
assert_has out finished
# A closed pipe ends the run.
{ monster -e page-faults -I 1ms -o - --format csv -- sleep 600 2>err || echo $? >status; } | head -n 1 >out
assert_equal "the status after a closed pipe" "$(cat status)" 125

# Output that is not taken until the end costs no row.
monster -e page-faults,task-clock -I 100us -o - --format json -- sh -c 'sleep 0.4; touch ended' 2>err |
    { wait_for test -e ended && cat >slow.json; }
assert_has slow.json '"overflowed":0,'

# After kill -9, every row that was written can be read.
sleep 600 &
sleeper=$!
disown
monster -e task-clock -I 1ms -o killed.json -p "$sleeper" 2>err &
tool=$!
end_at_exit "$sleeper" "$tool"
has_rows() { [[ -e killed.json ]] && (($(wc -l <killed.json) > 50)); }
wait_for has_rows
{ kill -KILL "$tool" && wait "$tool"; } 2>/dev/null || true
expect_status 3 monster show killed.json --format csv
assert_has err 'cut short'
assert_equal "rows read" "$(wc -l <out)" "$(grep -c '}$' killed.json)"
