#!/usr/bin/env bash
# The preset allocations, on programs whose blocks are known.
. "$SRCDIR/tests/support/trace.sh"

trace allocations 7 -- heap_blocks all
assert_weights keep allocations=10 bytes=10000 peak-bytes=10000 live-bytes=10000 leaked-bytes=0
assert_weights leak bytes=10000 live-bytes=10000 live-blocks=5 leaked-bytes=10000 leaked-blocks=5
assert_weights churn allocations=1000 samples=1000 bytes=300000 peak-bytes=0 live-bytes=0
assert_weights spike peak-bytes=1000000 live-bytes=0
assert_weights keep_chain live-bytes=4000 leaked-bytes=0
assert_weights leak_chain leaked-bytes=4000
assert_weights keep_in_mapping live-bytes=777 leaked-bytes=0
assert_weights grow allocations=2 bytes=5100 live-bytes=5000
assert_weights aligned bytes=800 live-bytes=768
assert_weights leak_last leaked-bytes=100008
assert_equal "allocations with a cut stack" "$(weigh allocations truncated)" 0
shikari report --by size --weight allocations --format csv >sizes.csv
assert_has sizes.csv '^1000,.*257-512'
assert_has err '^[0-9,]+ allocations over .*; bytes: [0-9.]+ MB$'
shikari annotate churn >out
assert_lacks out skid

trace allocations 7 -- heap_blocks threads
assert_weights hand_over allocations=200000 live-bytes=24 leaked-bytes=0
assert_weights hold_in_thread live-bytes=4444 leaked-bytes=0
assert_weights leak_in_thread leaked-bytes=3333

trace allocations 7 -- heap_blocks children
assert_weights keep bytes=10000 peak-bytes=10000 live-bytes=0
assert_weights leak leaked-bytes=10000
assert_weights churn allocations=1000

for mode in child grandchild; do
    trace allocations 7 -- heap_blocks $mode
    assert_weights keep_in_mapping live-bytes=777 leaked-bytes=0
    assert_weights keep_chain live-bytes=4000 leaked-bytes=0
    assert_weights leak leaked-bytes=10000
done

trace allocations 7 -- heap_blocks quick
assert_weights leak leaked-bytes=10000

trace allocations 137 -- heap_blocks crash
assert_has err 'Leaks are missing'
assert_weights leak live-bytes=10000

trace allocations 0 -d 2s -- heap_blocks stay
assert_weights keep live-bytes=10000 leaked-bytes=0
assert_between "leaks of a running program" "$(weigh leaked-bytes ';leak;')" 8000 10000

trace allocations 0 -- new_and_throw
assert_equal "bytes of new, charged to its caller" "$(weigh bytes ';make_objects;$')" 1200
assert_equal "cut stacks in a library's constructors" "$(weigh allocations truncated)" 0

# This allocates before the C library has its environment.
cat >early.c <<'END'
#include <stdlib.h>
void *kept;
static void early(void) { kept = malloc(5); }
__attribute__((section(".preinit_array"), used)) static void (*hook)(void) = early;
int main(void) { return !(kept = malloc(77)); }
END
$CC early.c -o early
trace allocations 0 -- ./early
assert_weights main bytes=77

# One place allocates twice. Each block keeps its time, so that a range of time can select it.
cat >twice.c <<'END'
#include <stdlib.h>
#include <unistd.h>
void *kept;
int main(void) { for (int i = 0; i < 2; i++) kept = malloc(100), usleep(200000); }
END
$CC twice.c -o twice
trace allocations 0 -- ./twice
shikari report --view log --weight bytes --focus main --format csv >log.csv
assert_equal "rows of the log" "$(tail -n +2 log.csv | wc -l)" 2
