#!/usr/bin/env bash
# Recordings as files: streams, damage, full disks, limits, and what a report admits to missing.
. "$SRCDIR/tests/support/report.sh"

recording shikari.data 'main;first|1'
recording shikari.data 'main;second|2'
assert_equal mode "$(stat -c %a shikari.data)" 600
assert_rows function,self 'first,1' -i shikari.data.old -n 1
recording - 'main;piped|3' | assert_rows function,self 'piped,3' -i - -n 1
assert_refused 'would destroy an input' report -o ./shikari.data
assert_rows function,self 'second,2' -n 1

# A stream that takes its time shows progress on a terminal. The pause begins once the reader has
# emptied the pipe, however late it started.
if have script; then
    make_recording slow.data 100000 10 100
    TERM=xterm script -qec '{ head -c -30 slow.data; sleep 0.4; tail -c 30 slow.data; } |
        shikari report -i - -n 1' /dev/null </dev/null >screen
    assert_has screen 'reading: 100,000 samples'
else
    skip_part "script is not installed"
fi

# A planted link is moved aside, not followed.
echo precious >victim
ln -s victim link.data
recording link.data 'main|1'
assert_equal "the link's target" "$(cat victim)" precious
[[ -L link.data.old && ! -L link.data ]] || fail "the link was not moved aside"

expect_status 125 make_recording /dev/full </dev/null
assert_has err 'disk is full'
assert_refused 'cannot write /dev/full' report -o /dev/full
status=0
shikari report >/dev/full 2>err || status=$?
assert_equal "the status on a full disk" $status 125

# A file that may not grow stands in for a disk that fills.
expect_status 125 bash -c 'trap "" XFSZ; ulimit -f 1200; exec make_recording full.data 300000 100 8'
expect_status 3 shikari report full.data --by cpu --weight samples --format csv
assert_has err 'full.data is cut short at byte 1228800'
assert_between "samples before the disk filled" "$(csv_sum out self)" 65536 299999

cat shikari.data shikari.data >twice.data
expect_status 3 shikari report twice.data
assert_has err 'shikari merge'
: >empty
printf 'PERFILE2........' >perf.data
assert_refused 'empty is empty' report empty
assert_refused 'written by perf' report perf.data
assert_refused 'not a recording' report /dev/zero
assert_refused 'Is a directory' report .
assert_refused 'missing: No such file.*shikari record' report missing
if ! is_sanitized; then
    make_recording large.data 2000000 10 100000
    expect_status 125 bash -c 'ulimit -v 70000; exec shikari report large.data'
    assert_has err 'out of memory'
fi

recording doubtful.data '#figure|lost|100' '#figure|throttled|2' '#figure|kernel-hidden|1' \
    '#figure|user-time|1000000000' '#figure|system-time|3000000000' \
    '#figure|sampled-time|300000000' '#note|Mind the gap.' 'main;a|270' '[truncated];a|30'
for format in table csv json; do
    shikari report doubtful.data --format $format >all 2>&1
    assert_has all '100 of 400 samples \(25.0%\) were lost.*--buffer-size'
    assert_has all 'throttled sampling 2 times.*perf_event_max_sample_rate'
    assert_has all '30 of 300 stacks \(10.0%\) are cut.*frame-pointer'
    assert_has all '3.00 s of system time \(75.0% of the CPU time\) went unsampled.*paranoid'
    assert_has all 'cover 300 ms of 1.00 s of CPU time, a gap of 70%.*-a'
    assert_has all 'Mind the gap'
done
recording sound.data '#figure|user-time|1000000000' '#figure|sampled-time|990000000' 'main|990'
expect_status 0 shikari report sound.data
assert_lacks out Note
# Lost samples that explain the whole gap leave nothing to blame on short threads.
recording lossy.data '#figure|user-time|1000000000' '#figure|sampled-time|300000000' \
    '#figure|lost|700' 'main|300'
expect_status 0 shikari report lossy.data
assert_has out 'were lost'
assert_lacks out gap
# Ticks split CPU time into user and system time only roughly.
recording split.data '#figure|user-time|650000000' '#figure|system-time|1000000000' \
    '#figure|kernel-hidden|1' '#figure|sampled-time|568000000' 'main|568'
expect_status 0 shikari report split.data
assert_lacks out gap
recording slight.data '#figure|user-time|990000000' '#figure|system-time|10000000' \
    '#figure|kernel-hidden|1' 'main|989' '[truncated];a|1'
expect_status 0 shikari report slight.data
assert_has out '^Note: 1 of 990 stacks \(0.1%\) is cut and begins with \[truncated\].$'
assert_has out '^Note: 10.0 ms of system time \(1.0%\) went unsampled; root can sample it.$'
