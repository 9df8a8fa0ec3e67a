#!/bin/bash
# monster windows under Xvfb, on a program whose windows, pixmaps and redraws are known.
# shellcheck disable=SC2016
. "$SRCDIR/tests/support/lib.sh"
need Xvfb xdotool python3

expect_status 125 monster windows -- true
assert_has err 'DISPLAY is not set'
WAYLAND_DISPLAY=wayland-0 expect_status 125 monster windows -- true
assert_has err 'only the windows of Xwayland'
expect_status 125 monster windows -I 1ms -- true
assert_has err '10ms or more'
ldd "$BUILDDIR/monster/monster" >libraries
assert_has libraries libxcb
assert_lacks libraries 'libxcb-(res|damage|shape)'

Xvfb -displayfd 3 -screen 0 640x480x24 -fbdir . -nolisten tcp -noreset 3>display 2>xvfb.log &
server=$!
trap 'status=$?; kill "$server" 2>/dev/null || true; wait "$server" || true; (exit "$status") && clean_up || clean_up' EXIT
wait_for test -s display
DISPLAY=:$(<display)
export DISPLAY

# of_kind FILE KIND COLUMN: its values, on one line.
of_kind() { paste <(csv_column "$1" kind) <(csv_column "$1" "$3") | sed -n "s/^$2\t//p" | paste -s -d ' '; }
# ask NUMBER: has the program draw that many rectangles, and sets $exposures and $clicks.
ask() {
    echo "$1" >&4
    read -r exposures clicks <&5
}
# watch OPTION...: starts monster on $program, and returns once it counts.
watch() {
    monster windows -p "$program" "$@" >out 2>err &
    tool=$!
    end_at_exit "$tool"
    wait_for monster ctl --pid "$tool" mark 2>/dev/null
}
finish() {
    kill "$tool"
    wait "$tool"
}
# The pixels that have the outlines' colour, in the top 100 rows: their number and their corners.
outlined() {
    python3 -S -c 'import struct
image = open("Xvfb_screen0", "rb").read()
head = struct.unpack(">25I", image[:100])
pixels = memoryview(image[head[0] + 12 * head[19]:]).cast("I")
at = [(i % 640, i // 640) for i in range(100 * 640) if pixels[i] & 0xffffff == 0xff00ff]
print(len(at), *(at[0] + at[-1] if at else ()))'
}
is_outlined() { [[ $(outlined) == "$1" ]]; }

# The window is made, shown and drawn in while monster is stopped. Its background is a redraw too.
mkfifo input output
exec 4<>input 5<>output
title=$'=1+1,"<b>\e[31m caf\xe9\e%G\xe2\x9c\x93\e%@'
monster windows -o early.csv -- sh -c 'echo $$ >pid; kill -STOP $PPID; exec draw_rectangles 500 "$0"' \
    "$title" <input >output 2>err 4>&- 5>&- &
tool=$!
end_at_exit "$tool"
read -r _ <&5
kill -CONT "$tool"
monster ctl --pid "$tool" mark
ask 25
exec 4>&-
wait "$tool"
assert_equal pixels "$(of_kind early.csv window pixels)" $((300 * 200 + 525 * 200))
assert_equal owner "$(of_kind early.csv window pid)" "$(<pid)"
assert_equal title "$(of_kind early.csv window title)" $'\'=1+1,"<b>\e[31m café✓'
assert_lacks err .

# Another program's window beside it is neither listed nor counted.
exec 4<>input
mkfifo silence
draw_rectangles 0 other <>silence >other.log 4>&- 5>&- &
end_at_exit $!
wait_for test -s other.log
xdotool search --name '^other$' windowmove --sync 340 270
draw_rectangles 0 "$title" <input >output 4>&- 5>&- &
program=$!
end_at_exit "$program"
read -r _ <&5

monster windows -p "$program" --format csv >list.csv
assert_equal kinds "$(csv_column list.csv kind | xargs)" 'window subwindow pixmap pixmap other'
assert_equal "the pixmaps' bytes" "$(of_kind list.csv pixmap memory)" "$((100 * 50 * 4)) $((8 * 10))"
assert_equal "the border's bytes" "$(of_kind list.csv other memory)" 400
assert_equal "redraws that were not counted" "$(of_kind list.csv window redraws)" ''
monster windows -p "$program" >table
assert_has table '^window +0x[0-9a-f]+ +[0-9]+ +300x200x24 +shown +0 B +=1\+1,"<b>\\x1b\[31m café✓$'
assert_has table '^Memory in the X server: 20.5 kB'
monster windows -p "$program" --format json >list.json
python3 -c 'import json
head, window, *_ = map(json.loads, open("list.json"))
assert head == {"format": "monster-windows", "version": 1}
assert window["title"] == "=1+1,\"<b>\x1b[31m caf\xe9\u2713" and window["pixels"] is None'

watch -I 10ms -o rows.csv
for count in 1 999 20000; do ask $count; done
draw_rectangles 77 third >/dev/null
ask 0
finish
# The third program's window covered ours, whose background was then painted again.
assert_equal pixels "$(csv_sum rows.csv pixels)" $((21000 * 200 + 300 * 200))
assert_between redraws "$(csv_sum rows.csv redraws)" 21001 21002
assert_between "the server's time" "$(csv_sum rows.csv server-time)" 1 \
    "$(awk '{ print ($14 + $15 + 2) * 1e7 }' "/proc/$server/stat")"
assert_equal memory "$(csv_column rows.csv memory | sort -u)" 20480

# Outlines cost the program no redraw, hide none of its pixels, and let the pointer through.
before=$exposures drawn=0
# Draws for longer than an outline takes to appear, and stops monster with it on the screen.
holds_outline() {
    kill -CONT "$tool"
    for _ in {1..8}; do
        sleep 0.02
        ask 1
        drawn=$((drawn + 1))
    done
    kill -STOP "$tool"
    wait_for grep -q '^State:.T' "/proc/$tool/status"
    is_outlined '104 60 50 79 59'
}
watch --flash -o flash.csv
wait_for holds_outline
xdotool mousemove 60 50 click 1 mousemove 639 479 getmouselocation >/dev/null
kill -CONT "$tool"
wait_for is_outlined 0
finish
ask 0
assert_equal "redraws under --flash" "$(of_kind flash.csv window redraws)" "$drawn"
assert_equal "pixels under --flash" "$(of_kind flash.csv window pixels)" $((drawn * 200))
assert_equal "memory under --flash" "$(csv_sum flash.csv memory)" 20480
assert_equal "clicks on an outline" "$clicks" 1
assert_equal "exposures" "$exposures" "$before"

watch --flash
wait_for holds_outline
kill -KILL "$tool"
wait_for is_outlined 0

expect_status 3 monster windows -- sh -c 'exit 3'
assert_has err 'no window or pixmap'
expect_status 127 monster windows -- no-such-program

# The command outlives the server.
expect_status 125 monster windows -- sh -c "kill $server
    while kill -0 $server 2>/dev/null; do sleep 0.02; done; touch ended"
assert_has err 'the X server has closed the connection'
test -e ended
