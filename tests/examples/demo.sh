#!/usr/bin/env bash
# The demo shows all three parts, and offers sudo when the kernel refuses.
. "$SRCDIR/tests/support/lib.sh"
need_perf
need shikari

ln -s "$BUILDDIR"/{examples,monster,shikari} .
expect_status 0 bash "$SRCDIR/examples/demo"
if has_simulator; then
    for column in instructions cache-misses cpi; do assert_has out "^$column +[0-9]"; done
fi
assert_has out 'task-clock'
assert_has out 'page-faults'
assert_has out '%.*sort_words'

# The kernel's refusal cannot be had without changing a sysctl, so a stand-in gives it.
mkdir -p user/refused/{monster,examples} user/bin
printf '#!/bin/sh\necho "perf_event_paranoid is 3"; exit 125\n' >user/refused/monster/monster
printf '#!/bin/sh\necho "through sudo: $*"\n' >user/bin/sudo
install -m 755 "$SRCDIR/examples/demo" user/refused/
chmod -R a+rx user
expect_status 1 as_user sh -c 'cd refused && echo n | ./demo'
assert_has out 'paranoid is 3'
assert_lacks out 'through sudo:'
expect_status 0 as_user sh -c 'cd refused && echo y | ./demo'
assert_has out 'through sudo: examples/bracket'
