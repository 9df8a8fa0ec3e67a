#!/usr/bin/env bash
# Samples in the simulator add up to monster's counts, have the right stacks whatever the program
# does to its stack, and name the data.
. "$SRCDIR/tests/support/record.sh"
has_simulator || skip "the simulator is not built"

model=(--model 'l1=32k/8,l2=128k/8,llc=1M/16')
record() { expect_status 0 shikari record --simulate "${model[@]}" "$@"; }
# first COLUMN OPTION...: of a report's first row.
first() { shikari report --format csv "${@:2}" 2>/dev/null >report.csv && csv_column report.csv "$1" | sed -n 1p; }

# Each place calls spin() 20 times, and that stores 5,000 times. So a period of 100 gives 1,000
# samples, give or take one at each end of each call.
record -e stores -c 100 -- simulated_shapes stacks
assert_has err 'The events are simulated \(model l1i=.*llc=1M/16\)'
for stack in 'main;stacks;with_longjmp;jump_back' 'main;stacks;with_longjmp' \
    'main;stacks;with_signals;.*raise;.*handler' 'main;stacks;with_signals' \
    'run_coroutine;yield_and_spin' 'main;stacks;with_coroutine' 'main;stacks;with_tasks;in_task'; do
    root='^_start;.*;'
    [[ $stack != run_* ]] || root='^'
    assert_between "the stores under $stack" "$(weigh "$root$stack;spin " stores)" 96000 104000
done
assert_between "the thread's stores" "$(weigh '^[^;]*clone[^;]*;[^;]*;in_task;spin ' stores)" 96000 104000
assert_equal "the share of whole stacks" "$(whole_share -i shikari.data)" 100.00

# Each period gives one sample, so no sum is a period off. The loader's share differs a little.
events=(instructions branches loads l1-misses cache-misses branch-misses tlb-walks)
list=$(IFS=, && echo "${events[*]}")
record -e "$list" -c 50 -- simulated_shapes alternate
expect_status 0 monster --simulate "${model[@]}" -I 0 -e "$list" -o run.csv -- simulated_shapes alternate
for event in "${events[@]}"; do
    count=$(csv_sum run.csv "$event")
    assert_between "the sum of $event" "$(weigh . "$event")" $((count - 150)) $((count + 150))
done

# Code that runs in the shadow of a miss still takes its turn: four a cycle, and fused branches.
record -e cycles,instructions -c 1000 -- simulated_shapes chase
shikari report --by line -s ipc=instructions/cycles --format csv 2>/dev/null >lines.csv
paste <(csv_column lines.csv instructions) <(csv_column lines.csv cycles) | awk '$1 >= 300000' >busy
assert_between "the busy lines" "$(wc -l <busy)" 2 100
assert_equal "those that take no time" "$(awk '$1 > 16 * $2' busy)" ''

# No period keeps step with a loop.
record -e stores -c 64 --addresses -- simulated_shapes alternate
shikari report --by object --format csv 2>/dev/null >objects.csv
for word in first_word second_word; do
    assert_between "the stores to $word" "$(grep "$word" objects.csv | cut -d, -f2)" 92000 108000
done

# The list is 2.5 MB and misses the last level in each of ten rounds. The table would fit there.
record -e cache-misses --addresses -- simulated_shapes chase
assert_equal "the function that misses most" "$(first function)" chase_list
assert_equal "its flags" "$(first flags)" simulated
assert_between "its misses" "$(weigh ';chase_list ' cache-misses)" 360000 440000
[[ $(first object --by object) == 'heap: make_list'* ]] || fail "the list is not first: $(cat report.csv)"
assert_equal "what walk_table misses on" "$(first object --by object --focus walk_table)" table
assert_equal "the level that served them" "$(first level --by level)" RAM
shikari export --format folded 2>/dev/null >stacks
assert_lacks stacks 'shikari|clock_gettime'

for shape in shared padded; do
    record -e stores --addresses -o $shape.data -- simulated_shapes $shape
    shikari report -i $shape.data --by cache-line 2>/dev/null >$shape.txt
done
assert_has shared.txt 'false.*counters|counters.*false'
assert_lacks padded.txt 'false.*counters|counters.*false'

for preset in time cache-misses branch-misses tlb-misses stalls floating-point; do
    record --preset $preset -- "$BUILDDIR/tests/simulator/kernels" multiply 40
    assert_has err '^[1-9][0-9,]* samples? of'
done

# Only what lies between the hook's start and stop is sampled.
if ! is_sanitized; then
    record --paused -e instructions -c 1000 -- markers loop=300000 start=kept loop=100000 stop loop=300000
    assert_between "the instructions of the span" "$(weigh 'region_around_loop |run |main ' instructions --label kept)" 199000 202000
    assert_between "all instructions" "$(weigh . instructions)" 199000 300000
else
    skip_part "a sanitizer's own instructions would fall in the span"
fi

# The variable and auto leave alone what the simulator cannot do.
HPC_SIMULATE=1 expect_status 0 shikari record -e cache-misses -- true
assert_has err 'are simulated'
HPC_SIMULATE=1 expect_status 0 shikari record -e page-faults -o real.data -- true
assert_lacks err 'are simulated'
HPC_SIMULATE=yes expect_status 125 shikari record -e page-faults -- true
assert_has err "HPC_SIMULATE is 'yes'; set it to 1, auto or 0"
HPC_SIMULATE=0 expect_status 0 shikari record -e page-faults -- true
expect_status 0 shikari record --simulate=auto -- true
assert_lacks err 'are simulated'

refused() {
    expect_status 125 shikari "${@:2}"
    assert_has err "$1"
}
refused 'not one of the simulator' record --simulate -e page-faults -- true
refused 'set the rate with -c' record --simulate -F 100 -- true
refused 'only a command that shikari starts' record --simulate -p $$
refused 'no processor event' record --simulate --preset allocations -- true
refused 'add --simulate' record --model reference -- true
record -e stores --addresses --model reference -o other.data -- true
refused 'not simulated alike' merge shared.data other.data -o merged.data
refused 'not simulated alike' compare shared.data other.data --fail-above 5
expect_status 0 shikari compare shared.data other.data --format json
assert_has err 'not simulated alike'
assert_has out '"simulated": ?true'
expect_status 7 shikari record --simulate -- sh -c 'exit 7'
