#!/bin/bash
# The global key under Xvfb, while another program's full-screen window has the focus.
# shellcheck source=tests/support/lib.sh
. "$SRCDIR/tests/support/lib.sh"
need Xvfb xdotool xev python3
need_perf
grep -q 'define HAVE_XCB' "$BUILDDIR/config.h" || skip "built without xcb"

Xvfb -displayfd 3 -screen 0 640x480x24 -nolisten tcp -noreset 3>display 2>xvfb.log &
server=$!
trap 'status=$?; kill "$server" 2>/dev/null || true; wait "$server" || true; (exit "$status") && clean_up || clean_up' EXIT
wait_for test -s display
DISPLAY=:$(cat display)
export DISPLAY
stdbuf -oL xev -geometry 640x480+0+0 -event keyboard >keys 2>/dev/null &
end_at_exit $!
wait_for xdotool search --onlyvisible --name 'Event Tester' windowfocus --sync
xdotool key z
wait_for grep -q 'keysym 0x7a, z' keys

count=(setsid -w monster -I 0 -e page-faults -o rows.csv)
# Each span is opened and closed by the key, from inside the measured command.
cat >press <<'END'
set -e
# Once the server has answered a later request, it has sent the key. The tool may answer one mark
# in the same turn of its loop as it reads the key, but not two.
settle() { xdotool getmouselocation >/dev/null; monster ctl --pid "$TOOL" mark; monster ctl --pid "$TOOL" mark; }
TOOL=$PPID
for lock in "${@:2}"; do
    xdotool key "$lock"
    markers waste=20000
    xdotool key "$1"
    settle
    markers touch=3000
    xdotool keydown "$1" sleep "${HOLD-0}" keyup "$1"
    settle
done
END
assert_spans() {
    assert_equal spans "$(csv_column rows.csv page-faults | wc -l)" "$1"
    for faults in $(csv_column rows.csv page-faults); do assert_between faults "$faults" 3000 19999; done
}

# No lock, Caps Lock, both, Num Lock.
expect_status 0 "${count[@]}" --hotkey -- bash press ctrl+alt+p z Caps_Lock Num_Lock Caps_Lock </dev/null
assert_spans 4
assert_lacks keys 'keysym 0x[57]0, [pP]'

# Another key, held down long enough to repeat.
HOLD=1 expect_status 0 "${count[@]}" --global-key f9 -- bash press F9 z </dev/null
assert_spans 1

expect_status 125 "${count[@]}" --global-key F9 -- monster --global-key F9 -- true </dev/null
assert_has err 'no global key F9: another program holds it'

# The run outlives the server.
expect_status 0 "${count[@]}" --hotkey -- sh -c "kill $server
    while kill -0 $server 2>/dev/null; do sleep 0.02; done
    monster ctl --pid \$PPID mark && monster ctl --pid \$PPID mark" </dev/null
