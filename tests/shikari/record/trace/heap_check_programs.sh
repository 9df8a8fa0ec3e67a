#!/usr/bin/env bash
# The preset heap-check finds no error in sqlite3, python3 and git, and changes no output.
. "$SRCDIR/tests/support/trace.sh"
. "$SRCDIR/tests/support/heap_programs.sh"
need sqlite3 /usr/bin/python3 git

check() {
    trace heap-check 0 -- "${@:2}"
    assert_has err '^No heap errors were found\.$'
    assert_equal "output of $1" "$(<out)" "$("${@:2}")"
}
each_heap_program 1 check
