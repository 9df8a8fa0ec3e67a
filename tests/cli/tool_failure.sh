#!/bin/bash
# A tool that fails leaves the command to finish, waits for it, and exits 125.
# shellcheck disable=SC2016
# shellcheck source=tests/support/record.sh
. "$SRCDIR/tests/support/record.sh"

# It works until the tool has given up, and then for a little longer.
job=(sh -c 'until grep -q "runs on" err; do sampled varied 20; done; sampled varied 20; touch finished')
with_small_files() { prlimit --fsize=4096 "$@"; }

expect_status 125 with_small_files shikari record -- "${job[@]}"
assert_has err 'cannot write shikari.data'
[[ -e finished ]] || fail "the command did not finish after a failed write"

rm finished
{ shikari record -o - -- "${job[@]}" 2>err || echo $? >status; } | head -c 1 >out
assert_equal "the status after a closed pipe" "$(<status)" 125
[[ -e finished ]] || fail "the command did not finish after a closed pipe"

# The user's signal still reaches the command.
: >err
prlimit --fsize=4096 shikari record -- \
    sh -c 'trap "touch termed; exit" TERM; while :; do sampled varied 20; done' 2>err &
end_at_exit $!
wait_for grep -q 'runs on' err
kill -TERM $!
expect_status 125 wait $!
wait_for test -e termed
