#!/usr/bin/env bash
# The views, compare and merge on real recordings of a program whose page faults are known.
. "$SRCDIR/tests/support/report.sh"
need_perf

# Few enough samples for an ordinary user's buffer. Each CPU counts its own period, hence the slack.
record() { shikari record -q -e page-faults -c 50 --stack-size 4096 -o "$@"; }
# assert_faults DUE COLUMN FUNCTION COMMAND...: the first row of that function.
assert_faults() {
    "${@:4}" --format csv 2>err | cells "function,$2" | tr ' ' '\n' >rows
    assert_between "$2 of $3 in ${*:4}" "$(grep -m 1 "^$3," rows | cut -d, -f2)" $(($1 - 200)) $(($1 + 200))
}

cp "$WORKLOADS/known_split" before
record shikari.data -- ./before
for view in flat tree heavy; do
    assert_faults 6000 total heavy shikari report --view $view
    assert_faults 2000 total light shikari report --view $view
    assert_faults 8000 self touch shikari report --view $view --focus main --keep touch --charge heavy --charge light
done
assert_faults 6000 total touch shikari report --view hot-path
assert_faults 2000 total light shikari report --callers touch
assert_faults 8000 self touch shikari report --by line

cp "$WORKLOADS/known_split" after
record more.data -- ./after 12000
assert_faults 6000 total_change heavy shikari compare shikari.data more.data
expect_status 1 shikari compare shikari.data more.data --fail-above heavy=50
expect_status 0 shikari compare shikari.data more.data --fail-above light=0

OMPI_COMM_WORLD_RANK=1 record 'rank%r.data' -- ./before 1000
shikari merge shikari.data rank1.data -o all.data
assert_faults 7000 total heavy shikari report all.data
assert_faults 1000 total heavy shikari report all.data --rank 1

# Cut before its names, a recording gets them from the binary for as long as that is there.
head -c "$(grep -aob FUNC shikari.data | head -n 1 | cut -d: -f1)" shikari.data >cut.data
expect_status 3 shikari report cut.data
assert_has out ' touch +before'
rm before
expect_status 3 shikari report cut.data
assert_has out ' before\+0x[0-9a-f]+ +before'
assert_faults 8000 self touch shikari report
