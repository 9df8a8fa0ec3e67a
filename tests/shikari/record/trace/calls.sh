#!/usr/bin/env bash
# The preset calls, on programs whose calls are known.
. "$SRCDIR/tests/support/trace.sh"

trace calls 0 -- probed_calls 20
assert_equal "the program's output" "$(cat out)" 6765
assert_equal "calls of fib" "$(weigh calls '^;main;(fib;)+$')" 21891
assert_has err 'probes took about [0-9]+ ns'

trace calls 137 -- probed_calls mixed
# The program has timed its nap from the inside and from the outside.
{ read -r inside; read -r outside; } <out
assert_between "time in nap" "$(weigh time '^;main;nap;$')" $((inside * 99 / 100)) $((outside * 101 / 100))
assert_equal "calls left by longjmp" "$(weigh calls '^;main;jumps;go_deeper;jump_out;$')" 10
assert_equal "calls after a longjmp" "$(weigh calls '^;main;jumps;after_jump;$')" 5
assert_equal "calls on threads" "$(weigh calls '^;in_thread;(fib;)+$')" $((4 * 1973))
assert_equal "calls in a child" "$(weigh calls '^;main;family;(fib;)+$')" 15
assert_equal "calls of a deep recursion" "$(weigh calls ';descend;$')" 3000

trace calls 0 -- new_and_throw
assert_equal "calls that threw" "$(weigh calls '^;main;between;thrower;$')" 5
assert_equal "calls after a throw" "$(weigh calls '^;main;afterwards;$')" 5

trace calls 125 -- true
assert_has err '-finstrument-functions'
