#!/bin/bash
# --hotkey in a real pseudo-terminal, for both tools.
# shellcheck source=tests/support/lib.sh
. "$SRCDIR/tests/support/lib.sh"
need python3
need_perf

python3 "$SRCDIR/tests/cli/hotkey.py" monster -I 0 -e page-faults -o rows.csv
assert_between "faults between the two presses" "$(csv_column rows.csv page-faults)" 300 600

expect_status 125 setsid -w monster --hotkey -- true </dev/null
assert_has err 'needs a terminal or an X11 display'

if [[ -x $BUILDDIR/shikari/shikari ]]; then
    mkdir shikari
    cd shikari
    python3 "$SRCDIR/tests/cli/hotkey.py" shikari record -e page-faults -c 10 --stack-size 2048
    shikari export --format folded >stacks
    assert_has stacks ';inside'
    assert_lacks stacks ';outside'
fi
