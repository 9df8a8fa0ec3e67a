#!/usr/bin/env bash
# The preset allocations with --jit: known numbers of Java objects, launched and attached. Each
# estimate rests on so many samples that its bounds lie more than six standard errors away.
# shellcheck disable=SC2016 # the names of nested classes hold a dollar sign
. "$SRCDIR/tests/support/java.sh"
compile_java Allocates
objects=(shikari record --preset allocations --jit)

# of_type TYPE CALLER [WEIGHT]
of_type() { weigh "Allocates.$2[^;]*\$" "${3:-allocations}" --where "type=$1"; }

assert_estimates() {
    assert_between "small objects" "$(of_type 'demo.Allocates$Small' small)" 1800000 2200000
    assert_between "their bytes" "$(of_type 'demo.Allocates$Small' small bytes)" 28800000 35200000
    assert_between "objects among large ones" "$(of_type 'demo.Allocates$Between' large)" 900000 1100000
    assert_between "objects of a new thread" "$(of_type 'demo.Allocates$InThread' inThread)" 1800000 2200000
    assert_equal "large objects" "$(of_type 'int[]' large)" 100
}

expect_status 0 "${objects[@]}" -- java demo.Allocates
assert_estimates
assert_equal "the first objects, which are all recorded" "$(of_type 'demo.Allocates$First' first)" 1000
assert_equal "their stack" "$(weigh '^void demo.Allocates.main[^;]*;[^;]*allocate[^;]*;[^;]*first' allocations \
    --where 'type=demo.Allocates$First')" 1000
shikari report --by line --where 'type=demo.Allocates$Small' --format csv -o lines.csv 2>/dev/null
assert_equal "the line" "$(csv_column lines.csv line | sed -n 1p)" \
    "$(grep -n 'the line of small' src/main/java/demo/Allocates.java | cut -d: -f1)"
expect_status 0 shikari report --by thread
assert_has out ' second '
expect_status 0 shikari report --by type --weight peak-bytes
assert_has out '100.0% .* \[malloc\]'
assert_has out 'Java objects were sampled, one in every [0-9,]+ bytes or fewer'
assert_has out 'Peak, live and leaked memory leave out Java objects'
shikari report --by library --format csv -o libraries.csv 2>/dev/null
assert_has libraries.csv libc
assert_lacks libraries.csv shikari-java

expect_status 0 "${objects[@]}" -c 1 -- java -version
assert_has err 'each one was recorded'
expect_status 0 "${objects[@]}" --paused -- java -version
assert_equal "objects while paused" "$(weigh . allocations)" 0
expect_status 125 shikari record --preset allocations -c 4096 -- java -version
assert_has err 'takes no samples'
expect_status 125 "${objects[@]}" -F 100 -- java -version
assert_has err 'give -c BYTES'

# Any other program has its blocks as without --jit.
expect_status 0 shikari record -q --preset allocations -- awk 'BEGIN { }'
blocks=$(weigh . allocations)
expect_status 0 "${objects[@]}" -- awk 'BEGIN { }'
assert_between "the blocks of awk" "$(weigh . allocations --where 'type=[malloc]')" "$blocks" $((blocks + 100))
assert_lacks err Java

# A JVM lets one profiler sample at a time, and the next once that has gone. Small allocation
# buffers bound what Java 17 misses at the start.
mkfifo input
exec 3<>input
in_background java -XX:TLABSize=16k -XX:-ResizeTLAB demo.Allocates wait <&3
jvm=$pid
for round in 1 2; do
    rm -f shikari.data
    "${objects[@]}" -c 2000 --paused -p "$jvm" 2>attached.log &
    tool=$!
    end_at_exit "$tool"
    wait_for monster ctl --pid "$tool" start 2>/dev/null
    if ((round == 1)); then
        expect_status 125 "${objects[@]}" -o second.data -p "$jvm"
        assert_has err 'another profiler or recording is sampling'
    fi
    echo >&3
    wait_for grep -q "done $round" ready
    kill -TERM "$tool"
    wait "$tool" || (($? == 143))
    assert_has attached.log 'one in every 2,000 bytes, so'
done
assert_estimates
expect_status 125 shikari report --weight live-bytes
