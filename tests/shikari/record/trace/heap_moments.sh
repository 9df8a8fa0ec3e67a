#!/usr/bin/env bash
# --at, and who allocated an address.
. "$SRCDIR/tests/support/trace.sh"
. "$SRCDIR/tests/support/report.sh"

old=$SRCDIR/tests/fixtures/formats/recording-v1-merged.data
assert_refused 'only as it stood at the end.*record again' report "$old" --at late
assert_refused 'no recording of the heap' report "$SRCDIR/tests/fixtures/formats/recording-v1.data" --at 1ms

# A file that has lost its holdings must not show an empty heap.
kept=$SRCDIR/tests/fixtures/formats/recording-v1-heap.data
LC_ALL=C sed 's/HOLD/hold/' "$kept" >damaged.data
assert_refused 'heap at B is missing' report damaged.data --at B

if is_sanitized; then skip_rest "the workload has the sanitizer's malloc"; fi

# assert_held DUE OPTION...: the live bytes of keep_early, keep_between, grow and pass.
assert_held() {
    local name held=()
    for name in keep_early keep_between grow pass; do
        held+=("$(weigh live-bytes ";$name;\$" "${@:2}")")
    done
    assert_equal "live bytes with ${*:2}" "${held[*]}" "$1"
}

trace allocations 0 -- heap_phases
assert_held '5000 0 200 0'
assert_held '5000 0 100 0' --at A
assert_held '5000 1000000 200 0' --at B
assert_held '5000 0 200 0' --at C
assert_held '0 1000000 100 0' --since A --at B
assert_held '0 0 100 0' --at C --since B
assert_held '5000 0 0 0' --until A --at C
assert_report self,function 2,grow --at B --weight live-blocks --focus grow
assert_report self,size 1000000,524289-1048576 --at B --by size -n 1
assert_has err 'those at the mark B'

# Nothing changes from B to the next mark.
shikari report --view marks --format csv >marks.csv
time=$(awk -F, '$2 == "B" || $2 == "still" { sum += $1 } END { printf "%.6fs", sum / 2 }' marks.csv)
assert_held '5000 1000000 200 0' --at "$time"
assert_held '0 0 0 0' --at 0
expect_status 0 shikari report --at "$time"
assert_has out "last moment kept before $time"

expect_status 1 shikari compare shikari.data shikari.data --at A --at B --fail-above grow=50
assert_has err 'grow grew from 100 B to 200 B'
expect_status 0 shikari compare shikari.data shikari.data --at B --fail-above 0

assert_refused 'a time needs a unit' report --at 2
assert_refused 'ends before 1h' report --at 1h
assert_refused 'no mark.*"stil".*still' report --at stil
assert_refused 'limit bytes with --until' report --at B --weight bytes
assert_refused 'only at the end' report --at B --by leak
assert_refused 'one moment of each recording' report --at A --at B
assert_refused 'merge keeps everything' merge shikari.data -o all.data --at A

# Each recording of a merge has its own moments.
trace allocations 0 -o many.data -- heap_phases 1000
expect_status 0 shikari merge many.data shikari.data shikari.data -o all.data
assert_held '0 2000000 200 0' -i all.data --since A --at B
assert_report self,size 8000,8 all.data --since A --at B --by size --where size=8
assert_held '10000 0 400 0' -i all.data --at C
expect_status 0 shikari report all.data --at C
assert_has out 'leave out 1 of the 3'
expect_status 0 shikari merge shikari.data "$old" -o all.data
assert_refused 'one of the merged recordings' report all.data --at B

# The file does not grow with the number of blocks.
trace allocations 0 -o more.data -- heap_phases 300000
assert_report self,size 300000,8 more.data --since A --at B --by size --where size=8 --weight live-blocks
assert_between "growth of the file" $(($(wc -c <more.data) - $(wc -c <many.data))) -20000 40000

assert_refused 'record with --addresses' report --where data-address=0x1000
trace allocations 0 --addresses -- heap_phases
cp out addresses
at() { printf 'data-address=%#x' $(($(awk -v name="$1" '$1 == name { print $2 }' addresses) + $2)); }
assert_held '0 1000000 100 0' --since A --at B
assert_report self,function 1000000,keep_between --where "$(at between 0)" --at B -n 1
assert_report self,function 1000000,keep_between --where "$(at between 999999)" --at B -n 1
assert_report self,function '' --where "$(at between 0)" --at A
assert_report self,function 5000,keep_early --where "$(at early 4999)" --weight live-bytes -n 1
assert_report self,function 3000,pass --where "$(at passing 17)" --focus pass -n 1
assert_refused 'no block .* holds' report --where "$(at early 5000)"
assert_refused 'no block .* holds' report --where "$(at early -1)"

trace allocations 0 --addresses -- heap_phases 1000100
assert_has err 'After the first 1,000,000 different blocks'
cp out addresses
assert_report self,size 8,8 --where "$(at last 7)" --weight live-bytes --by size
