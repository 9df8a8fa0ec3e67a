#!/usr/bin/env bash
# The presets instructions and calls in the simulator, and shikari trace, on unmodified programs.
. "$SRCDIR/tests/support/record.sh"
has_simulator || skip "the simulator is not built"
read -ra compiler <<<"$CC"

cat >fib.c <<'END'
#include <stdio.h>
int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }
int main(void) { return printf("%d\n", fib(20)) < 0; }
END
cat >loop.s <<'END'
    .text
    .globl main
    .type leaf, @function
leaf:
    mov (%rdi), %eax
    ret
    .size leaf, . - leaf
    .type tail, @function
tail:
    incq 8(%rdi)
    jmp leaf
    .size tail, . - tail
    .type main, @function
main:
    mov $7, %ecx
1:  mov $words, %edi
    call tail
    dec %ecx
    jnz 1b
    ret
    .size main, . - main
    .data
words: .quad 0, 0
    .section .note.GNU-stack, "", @progbits
END
"${compiler[@]}" -O0 -g fib.c -o fib
"${compiler[@]}" -no-pie loop.s -o loop

# A program reads past its environment, so monster's run gets a variable like shikari's.
adds_up_to_monsters_count() {
    local alike=(env "_SHIKARI_SIMULATOR=$(printf '/%.0s' {1..32})")
    expect_status 0 "${alike[@]}" monster --simulate -I 0 -e instructions -o run.csv -- "${@:2}"
    expect_status 0 "${alike[@]}" shikari record --simulate --preset "$1" -- "${@:2}"
    assert_equal "the instructions of ${*:2} under $1" "$(weigh . instructions)" "$(csv_sum run.csv instructions)"
}
adds_up_to_monsters_count instructions ./fib
adds_up_to_monsters_count calls ./fib
assert_equal "the calls of fib" "$(weigh ';main;(.*;)?fib ' calls)" 21891
assert_equal "the calls of main" "$(weigh '^_start;.*;main ' calls)" 1

expect_status 0 shikari record --preset instructions -- ./loop
assert_has err 'exact, but simulated'
for due in main=30 tail=14 leaf=14; do
    assert_equal "the instructions of ${due%=*}" "$(weigh "^${due%=*} " instructions)" "${due#*=}"
done
assert_equal "the jumps in main: 7 calls, 6 turns and a return" "$(weigh '^main ' taken)" 14

expect_status 0 shikari record --simulate --preset calls -- ./loop
assert_equal "the calls of tail" "$(weigh ';main;tail ' calls)" 7
assert_equal "the tail calls" "$(weigh ';main;leaf ' calls)" 7

expect_status 0 shikari record --simulate --preset calls -- simulated_shapes stacks
assert_equal "the calls of spin" "$(weigh ';spin ' calls)" 160
assert_equal "those after a longjmp" "$(weigh ';main;stacks;with_longjmp;spin ' calls)" 20
assert_equal "the handler's calls" "$(weigh '(^|;)handler ' calls)" 20

# Faults, threads, forks, execs and changing code do what they do natively.
if ! is_sanitized; then
    cases=$BUILDDIR/tests/simulator/cases
    "$cases" >names
    while read -r name; do
        expect_status 0 shikari record -q --simulate -e cycles,loads -- "$cases" "$name"
        expect_status 0 shikari record --simulate --preset calls -- "$cases" "$name"
        assert_lacks err 'leave out|missing'
    done <names
else
    skip_part "a sanitizer has signal handlers and an alternate stack of its own"
fi

expect_status 0 shikari trace --function tail -n 5 -o trace.csv -- ./loop
assert_has err 'ends at instruction 5,'
words=$((16#$(nm loop | awk '$3 == "words" { print $1 }')))
assert_equal "the functions" "$(csv_column trace.csv function | xargs)" 'tail tail leaf leaf tail'
assert_equal "the instructions" "$(cut -d, -f9 trace.csv | tr -d '"' | awk 'NR > 1 { print $1 }' | xargs)" \
    'inc jmp mov ret inc'
assert_has trace.csv "inc .*,$(printf '0x%x:8,0x%x:8' $((words + 8)) $((words + 8)))\$"
assert_has trace.csv "mov .*,$(printf '0x%x:4' $words),\$"
expect_status 0 shikari trace --function main -- ./loop
assert_equal "the rows of main and its callees" "$(grep -c '^ ' out)" 58
assert_has out '^leaf \(loop, thread [0-9]+\)$'
assert_lacks err .

expect_status 0 shikari trace --function leaf -n 1 --format json -- ./loop
assert_equal "the JSON" "$(python3 -c 'import json; print(*(json.loads(input())[key] for key in ("format", "function")))' <out)" \
    'shikari-trace leaf'

# It is bounded, and the command still does all its work.
SLURM_PROCID=7 expect_status 0 shikari trace -n 1 -o 'rank-%r.%p.csv' -- ./loop
assert_has rank-7.[0-9]*.csv address
expect_status 0 shikari trace -o trace.txt -- ./fib
assert_equal "the output" "$(cat out)" 6765
assert_equal "the rows" "$(grep -c '^ ' trace.txt)" 10000

expect_status 0 shikari trace --paused -n 0 -o span.csv -- markers loop=700 start=a loop=300 stop loop=500
assert_equal "the turns of the loop in the span" \
    "$(awk -F, '$4 ~ /markers$/ { count[$5]++ } END { for (a in count) print count[a] }' span.csv | grep -cx '[357]00')" 2
assert_lacks <(awk -F, '$4 ~ /markers$/ { count[$5]++ } END { for (a in count) print count[a] }' span.csv) '^(800|1000|1500)$'

expect_status 125 shikari trace --function absent -- ./loop
assert_has err 'no function absent was called'
expect_status 127 shikari trace -- ./absent
