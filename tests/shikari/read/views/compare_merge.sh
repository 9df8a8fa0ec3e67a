#!/usr/bin/env bash
# compare and merge, on recordings whose contents are known.
. "$SRCDIR/tests/support/report.sh"
need python3

recording old.data 'main;work;work.part.0|1000' 'main;steady|1000' 'main;gone|300' 'main;libz.so.1!inflate|100'
recording new.data 'main;work.constprop.0|1500' 'main;steady|1040' 'main;fresh|200' 'main;libz.so.2!inflate|100'

assert_changes() {
    expect_status 0 shikari compare old.data new.data --format csv --weight samples "${@:3}"
    assert_equal "compare ${*:3}" "$(cells "$1" <out)" "$2"
}
assert_changes function,old_self,new_self,self_change,self_change_percent,self_is_noise \
    'work,1000,1500,500,50.0000,false gone,300,0,-300,-100.0000,false fresh,0,200,200,,false main,0,0,0,0.0000,true steady,1000,1040,40,4.0000,true inflate,100,100,0,0.0000,true'
assert_changes function,old_total,total_change 'work,1000,500 main,2400,440' --threshold 15
assert_changes library,self_change 'app,440 libz.so.2,0' --by library
assert_changes function,old_self,new_self 'gone,300,0' --focus gone

expect_status 0 shikari compare old.data new.data
assert_has out '^change: \+440 ms \(\+18%\)$'
assert_has out ' ~\+40.0 ms +\+4.0% .* steady '
shikari compare old.data new.data -o changes.json
python3 -c 'import json
header, first, *_ = map(json.loads, open("changes.json"))
assert (header["version"], header["old"]["total"], header["is_noise"]) == (1, 2400000000, False)
assert (first["function"], first["self_change"]) == ("work", 500000000)'

expect_status 1 shikari compare old.data new.data --fail-above 10%
assert_has err 'the profile grew from 2.40 s to 2.84 s'
expect_status 0 shikari compare old.data new.data --fail-above 20 --fail-above steady=1 --fail-above gone=0
expect_status 1 shikari compare old.data new.data --fail-above work=40
expect_status 1 shikari compare old.data new.data --by library --fail-above app=5
expect_status 0 shikari compare old.data old.data --fail-above 0
assert_refused 'did you mean steady' compare old.data new.data --fail-above stedy=1
assert_refused 'did you mean steady' compare old.data new.data --charge stedy
assert_refused 'needs two recordings' compare old.data

# Where every event is recorded there is no sampling noise.
recording exact1.data '#fact|rate|' 'main|10'
recording exact2.data '#fact|rate|' 'main|11'
expect_status 1 shikari compare exact1.data exact2.data --fail-above 5
assert_lacks out noise
expect_status 0 shikari compare old.data new.data --threshold 15
assert_has out '^The changes below 15% are left out.$'
recording faults.data '#fact|event|page-faults' 'main|10'
assert_refused 'measure different things' compare old.data faults.data
recording faster.data '#fact|rate|2000 Hz' 'main|10'
assert_refused 'different rates' compare old.data faster.data --weight samples

for rank in 0 1 2; do
    recording "rank$rank.data" "#fact|rank|$rank" "#fact|host|node$((rank / 2))" '#figure|lost|1' \
        "#mark|go|${rank}000000" "#point|heap|5|$rank" "main;solve;[kernel]!copy|$((10 * (rank + 1)))"
done
expect_status 0 shikari merge rank0.data rank1.data -o two.data
expect_status 0 shikari merge two.data rank2.data -o shikari.data
assert_rows function,total 'copy,60 main,60 solve,60'
assert_has err '3 of 63 samples'
assert_rows rank,self '2,30 1,20 0,10' --by rank
assert_rows host,self 'node0,30 node1,30' --by host
assert_rows pid,rank,self '100,2,30 100,1,20 100,0,10' --by process
assert_rows rank,self '1,19 0,10' --by rank --host node0 --since go
assert_rows self 40 --rank 0,2 -n 1
assert_rows value,rank '0,0 1,1 2,2' --view series

assert_refused 'same event' merge old.data faults.data -o shikari.data
assert_refused 'would destroy an input' merge shikari.data rank0.data -o shikari.data
assert_rows self 60 -n 1 # a failed merge puts the earlier file back
assert_refused 'needs recordings and an output' merge old.data
assert_refused 'mining options' merge old.data -o x.data --focus main

head -c -10 rank2.data >cut.data
expect_status 3 shikari compare rank0.data cut.data
expect_status 3 shikari merge rank0.data cut.data -o part.data
assert_rows self 40 -i part.data -n 1
assert_has err 'cut.data was merged in part only'
