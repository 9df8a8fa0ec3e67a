#!/bin/bash
# Each sample has the regions that its own thread had open.
# shellcheck source=tests/support/own_network.sh
. "$SRCDIR/tests/support/own_network.sh"
# shellcheck source=tests/support/report.sh
. "$SRCDIR/tests/support/report.sh"
need_perf
export HPC_EVENTS=page-faults HPC_OUTPUT=regions.csv

# Every fault, with small copies of the stack so that an ordinary user's buffer holds them all.
record=(shikari record -q -e page-faults -c 1 --stack-size 1024)
slack=0
if is_sanitized; then slack=60; fi

# assert_regions 'REGION:SAMPLES...' [OPTION...]: of the faults that `touch=` makes, costliest first.
assert_regions() {
    local rows due
    expect_status 0 shikari report --by region --keep inside --weight samples --format csv "${@:2}"
    read -ra rows <<<"$(cells region,self <out | tr , :)"
    read -ra due <<<"$1"
    # The workload begins with a fault of its own, outside all regions.
    [[ ${rows[-1]} != :[0-9] ]] || unset 'rows[-1]'
    assert_equal "the number of rows (${rows[*]})" "${#rows[@]}" "${#due[@]}"
    for i in "${!due[@]}"; do
        assert_equal region "${rows[i]%:*}" "${due[i]%:*}"
        assert_between "${due[i]}" "${rows[i]##*:}" "${due[i]##*:}" $((${due[i]##*:} + slack))
    done
}

nested=(begin=outer touch=400 begin=inner touch=300 end=inner end=outer begin=inner touch=200
    begin=inner touch=20 end=inner end=inner begin=io/read touch=100 end=io/read)
expect_status 0 "${record[@]}" -- markers "${nested[@]}"
assert_regions 'outer:400 outer/inner:300 inner:220 io/read:100'
assert_regions 'outer:400 outer/inner:300' --region outer
assert_regions 'outer/inner:300 inner:220' --region inner
assert_regions 'outer/inner:300' --region outer/inner
assert_regions 'outer/inner:300' --region 'out*' --region inner
assert_regions 'io/read:100' --region io/read
assert_refused "no region .*'?outr.*outer" report --region outr
assert_rows label '' --by label

# Of two tools, one inside the other, both see the regions.
expect_status 0 "${record[@]}" -o both.data -- monster --regions -e page-faults -- markers "${nested[@]}"
assert_lacks err 'saw no region'
assert_regions 'outer:400 outer/inner:300' -i both.data --region outer
shikari merge -o merged.data shikari.data shikari.data 2>err
assert_regions 'outer:800 outer/inner:600' --region outer -i merged.data

# The program's own report is the same with and without a watcher.
cells region,calls,page-faults <regions.csv >watched
expect_status 0 "${record[@]}" --no-regions -- markers "${nested[@]}"
assert_refused 'no sample was taken in a region' report --region outer
is_sanitized || assert_equal "the report" "$(cells region,calls,page-faults <regions.csv)" "$(cat watched)"

# Threads and processes have their own. The last region ends out of turn, and the first never.
expect_status 0 "${record[@]}" -- sh -c '"$@"; true' sh markers begin=main touch=500 \
    threads=2 [ begin=worker touch=200 end=worker ] threads=1 [ begin=later touch=300 ] \
    fork [ begin=child touch=200 end=child ] begin=a begin=b touch=100 end=a touch=100
assert_regions 'main:600 worker:400 later:300 child:200 main/a/b:100'

# A region of the whole process holds its other threads too, for as long as it is open.
expect_status 0 "${record[@]}" -- markers begin=main pool=2 [ touch=200 begin=own touch=150 end=own ] \
    process=all go end=all threads=1 [ begin=after touch=100 end=after ] end=main
assert_regions 'main/all:400 main/all/own:300 after:100'

# A program that closes its descriptors goes on, and so does the watch of the threads that it has.
expect_status 0 "${record[@]}" -- markers begin=a close_all touch=200 end=a begin=b touch=100 end=b \
    threads=1 [ begin=new end=new ]
assert_regions 'a:200 b:100'
assert_has err "has closed libhpc's descriptors"

# A region neither starts nor stops the tool, and one that began in a pause is known.
expect_status 0 "${record[@]}" --paused -- markers begin=early touch=100 start=span touch=300 stop \
    touch=100 end=early begin=late touch=100 end=late
assert_regions early:300 --label span
assert_regions early:300

# Attached: the regions are unknown until the thread's next begin or end.
markers begin=open say=running await=go touch=300 begin=new touch=200 end=new touch=100 end=open &
program=$!
end_at_exit "$program"
wait_for test -e running
"${record[@]}" -p "$program" &
tool=$!
end_at_exit "$tool"
wait_for monster ctl --pid "$tool" mark listening 2>/dev/null
touch go
wait "$tool"
assert_regions '[unknown]:300 open/new:200 open:100'

# A tool that is stopped holds nothing up. What it missed is unknown, and the rest is right.
rm running go
# shellcheck disable=SC2016
"${record[@]}" -- sh -c 'exec "$@"' sh markers begin=all say=running await=go \
    begin=lost touch=200 end=lost repeat=140000 [ begin=tiny end=tiny ] begin=kept touch=100 \
    end=kept say=over await=resumed end=all &
tool=$!
end_at_exit "$tool"
wait_for test -e running
kill -STOP "$tool"
touch go
wait_for test -e over
kill -CONT "$tool"
touch resumed
wait "$tool"
assert_has <(shikari report 2>&1) 'faster than they could be followed'
expect_status 0 shikari report --by region --keep inside --weight samples --format csv
# On a very slow machine the watch runs out meanwhile, and then the last region is unknown too.
cells region,self <out >rows
assert_has rows '^\[unknown\],(2[0-9]{2} all/kept,1|3)[0-9]{2}( ,[0-9])?$'
assert_between "the file's size" "$(stat -c %s shikari.data)" 1000 1500000

# monster labels rows only when asked.
phases=(markers begin=load sleep=250 end=load begin=solve begin=step sleep=250 end=step end=solve)
expect_status 0 monster -I 20ms -e page-faults -o rows.csv -- "${phases[@]}"
assert_equal labels "$(cells label <rows.csv | tr -d ' ')" ""
expect_status 0 monster --regions -I 20ms -e page-faults -o rows.csv -- "${phases[@]}"
assert_equal labels "$(cells label <rows.csv | tr -s ' ' '\n' | matches -vx -e '' -e solve | uniq | xargs)" \
    "load solve/step"
expect_status 0 monster --regions --paused -I 0 -e page-faults -o rows.csv -- markers \
    begin=a start=own sleep=20 stop start= sleep=20 stop end=a begin=b sleep=20 end=b
assert_equal labels "$(cells label <rows.csv)" "own a"
expect_status 0 monster --regions -e page-faults -- true
assert_has err 'saw no region'
expect_status 125 monster --regions -a
assert_has err 'leave out -r, -a'
