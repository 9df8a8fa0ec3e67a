#!/usr/bin/env bash
# What users stored with a release opens whole. Never regenerate these files, nor loosen a line here.
. "$SRCDIR/tests/support/report.sh"
cp "$SRCDIR"/tests/fixtures/formats/* .

# assert_shown COLUMNS DUE OPTION...
assert_shown() {
    expect_status 0 monster show --format csv "${@:3}"
    assert_equal "show ${*:3}" "$(cells "$1" <out)" "$2"
    assert_equal "its warnings" "$(cat err)" ""
}

assert_shown label,page-faults 'load,13401 load,15016 load,6400 compute,0 compute,0 compute,0' run-v1.json
assert_shown column,total 'page-faults,34817 task-clock,241351652 resident-memory, faults-per-ms,144.2583869282983' \
    run-v1.json --summary
assert_shown pages '4096 4096' run-v1.json -I 0 -s pages=page-size
assert_shown label,part,page-faults span,traced_spans-20733,1 run-v1-split.json
expect_status 0 monster show run-v1-split.json
assert_has out 'mark +late'
assert_shown time,page-faults '0.004396694,353 0.013416787,357 0.022634231,352' run-v1-repeated.json
assert_shown column 'page-faults seconds' run-v1-repeated.json --summary

assert_shown instructions,flags '2092525,simulated 2092525,simulated' run-v1-simulated.json -e instructions
expect_status 0 monster show run-v1-simulated.json
assert_has out '^Model: reference;'

# Each has a region that was left open, which monster mentions.
for report in regions-v1.json regions-v1.csv; do
    expect_status 0 monster show --format csv "$report" -e calls,page-faults --region solve
    assert_equal "$report" "$(cells column,inclusive,exclusive,minimum,maximum <out | cut -d' ' -f1,2)" \
        'calls,3,,, page-faults,360,300,110,130'
    expect_status 0 monster show "$report"
    assert_has out '^fill, "a" +calls +3$'
    assert_has err 'did not match'
done
expect_status 0 monster show regions-v1-threads.json -e page-faults
assert_has out '^worker \(thread 3\) +page-faults +100 '

own=(run-v1.json -I 0 --shortcut-file shortcuts-v1)
assert_shown capped,quoted '20000,34801 0,-16' "${own[@]}" -s capped,quoted
assert_shown chosen 2 run-v1-split.json --shortcut-file shortcuts-v1 -s chosen
expect_status 0 monster list --shortcut-file shortcuts-v1 --format json --all
assert_has out '"name":"faults-per-ms","kind":"shortcut","unit":"/ms","description":"Page faults for each m'
assert_has out '"name":"mine","kind":"set"[^}]*"faults-per-ms, capped, quoted"'
assert_has out '"name":"touches"'
expect_status 125 monster --shortcut-file shortcuts-v1 -s other-thing -- true
assert_has err 'this file says so'

have shikari || skip_rest "shikari is not built"

# From tests/workloads/known_split.c. The C library's code is left out of both recordings.
assert_rows function,total 'main,800 heavy,600 touch,600' -i recording-v1.data --focus main --view hot-path
assert_rows self,function,line '800,touch,24' -i recording-v1.data --focus touch --by line
assert_has err 'system time'
expect_status 0 shikari annotate recording-v1.data touch --mode assembly
if grep -q 'cannot disassemble' out; then
    skip_part "this build cannot disassemble x86"
else
    assert_has out 'mmap'
fi

# Two ranks of tests/workloads/traced_spans.c under the preset allocations.
merged=(-i recording-v1-merged.data)
assert_rows self,rank '6,0 6,1' "${merged[@]}" --by rank
assert_rows self,size 12,513-1024 "${merged[@]}" --by size --label span --host example
assert_rows self,function,line 8000,work,12 "${merged[@]}" --by line -n 1 --weight live-bytes --since late
assert_rows mark 'late late' "${merged[@]}" --view marks
assert_rows value '1000 2000 4000 8000 15000 1000 2000 4000 8000 15000' "${merged[@]}" --view series

# 1 MB is kept from the mark A to the mark B, and a list of three nodes is leaked.
heap=(-i recording-v1-heap.data)
assert_report self,function 1000000,keep "${heap[@]}" --since A --at B -n 1
assert_report self,function 1000000,keep "${heap[@]}" --at B --where data-address=0x7f969ba84130 -n 1
assert_report self,leak '48,indirect 24,direct' "${heap[@]}" --by leak
assert_report self,contents '72,|node| 6e6f6465' "${heap[@]}" --by contents

# Estimates of Java's objects, by type.
java=(-i recording-v1-java-objects.data --weight allocations)
assert_report self,function '92,void demo.Allocates.large()' "${java[@]}" --where 'type=int[]' -n 1
assert_report self "2125034 2095301 1375024 92" "${java[@]}" --by type

# One of each error of the preset heap-check.
errors=(-i recording-v1-heap-check.data)
assert_report self,error 1,underrun "${errors[@]}" --by error --where offset=-1 --where size=24
expect_status 0 shikari report "${errors[@]}"
assert_equal "parts of the errors" "$(grep -E '^  [a-z]' out | sort | uniq -c | xargs)" \
    '4 allocated in 1 found at exit 4 found in 2 freed in'

# Two threads with regions, states, a label and a mark.
assert_rows self,region '4,outer 3,outer/inner 2,work' -i recording-v1-timeline.data --by region
expect_status 0 shikari export recording-v1-timeline.data -o timeline.pftrace
if have python3; then
    python3 "$SRCDIR/tests/support/perfetto_dump.py" timeline.pftrace >trace
    assert_has trace '^instant.thread [0-9]+ phases.halfway'
    assert_has trace '^slice.thread [0-9]+ phases.outer/inner'
    assert_has trace '^slice.thread [0-9]+ phases>state.blocked.[0-9]+.30[0-9]{6}$'
    assert_has trace '^slice.labels and marks.span'
fi

# A pipe's reader waits for over a second, so the wait is in two pieces.
waits=(-i recording-v1-waits.data)
assert_rows self,waker '2,produce in app' "${waits[@]}" --by waker --keep consume
assert_report function produce "${waits[@]}" --weight woken --keep consume -n 1
assert_rows self,lock 1,hot_lock "${waits[@]}" --by lock --keep take_lock --where state=blocked

expect_status 0 shikari record --preset-file presets-v1 --preset counted -- ls
assert_has err ' calls .*function'
need_perf
expect_status 0 shikari record --preset-file presets-v1 --preset few-faults -- true
assert_has err 'page-faults \(every 1,?000\)'
expect_status 0 shikari record --preset-file presets-v1 --preset fast -- true
assert_has err '2,?000 Hz'

# Like a recording of the first release, or one without privilege, this has no wakers.
expect_status 0 shikari record --preset wall -o wall.data -- sleep 0.01
total() { shikari report --format json "$@" 2>/dev/null | sed -n '1s/.*"total":\([0-9]*\).*/\1/p'; }
sum=$(($(total "${waits[@]}" --weight wall) + $(total -i wall.data --weight wall)))
expect_status 0 shikari merge recording-v1-waits.data wall.data -o both.data
assert_equal "wall time" "$(total -i both.data --weight wall)" "$sum"
assert_equal "woken" "$(total -i both.data --weight woken)" "$(total "${waits[@]}" --weight woken)"
assert_rows self,waker '2,produce in app' -i both.data --by waker --keep consume
expect_status 0 shikari merge wall.data recording-v1-waits.data -o both.data
assert_equal "wall time in the other order" "$(total -i both.data --weight wall)" "$sum"
assert_rows self,lock 1,hot_lock -i both.data --by lock --keep take_lock --where state=blocked
expect_status 0 shikari report -i both.data
assert_has out 'left out what its first file lacks \(woken, waker\)'
