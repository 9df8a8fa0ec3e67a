#!/bin/bash
# monster in a pseudo-terminal: width, colour, fast rows, a stopped terminal, and the live graph.
# shellcheck source=tests/support/own_network.sh
. "$SRCDIR/tests/support/own_network.sh"
# shellcheck source=tests/support/lib.sh
. "$SRCDIR/tests/support/lib.sh"
need_perf

cat >terminal.py <<'END'
"""terminal.py COLUMNS GATE COMMAND...: prints what COMMAND wrote to its terminal. Unless GATE is
"-", the terminal is stopped, as by Ctrl-S, until that file exists."""
import fcntl, os, pty, struct, subprocess, sys, termios, time
master, slave = pty.openpty()
fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("4H", 24, int(sys.argv[1]), 0, 0))
if sys.argv[2] != "-":
    termios.tcflow(slave, termios.TCOOFF)
child = subprocess.Popen(sys.argv[3:], stderr=slave)
while sys.argv[2] != "-" and not os.path.exists(sys.argv[2]):
    time.sleep(0.01)
termios.tcflow(slave, termios.TCOON)
os.close(slave)
try:
    while text := os.read(master, 65536):
        sys.stdout.buffer.write(text.replace(b"\r", b""))
except OSError:
    pass
sys.exit(child.wait())
END
export TERM=xterm
events=page-faults,task-clock,minor-faults,major-faults,cpu-clock,user-time,resident-memory

python3 terminal.py 120 - monster -e "$events" -- true >screen
assert_has screen $'\e\\[1m'
NO_COLOR=1 python3 terminal.py 72 - monster -e "$events" -I 100ms -- sleep 0.2 >screen
assert_lacks screen $'\e'
assert_between "the widest line" "$(grep -v ^monster: screen | wc -L)" 60 72
assert_has screen 'too narrow'
monster -e page-faults -I 1ms -- sleep 0.5 2>plain
assert_lacks plain $'\e'
assert_equal "headings in a file" "$(grep -c '^ *time ' plain)" \
    "$((($(grep -cE '^ +[0-9]+\.[0-9]{6} ' plain) + 49) / 50))"

# Fast rows are merged on the terminal, while the file gets them all.
NO_COLOR=1 python3 terminal.py 80 - monster -e page-faults -I 1ms -o fast.csv -- sleep 0.6 >screen
assert_has screen 'merged to 250 ms; the file has them all'
seconds=$(csv_sum fast.csv seconds)
assert_between "rows on the terminal" "$(grep -cE '^ +[0-9]+\.[0-9]{3} ' screen)" 1 \
    "$(awk -v s="$seconds" 'BEGIN { print s * 4 + 2 }')"
assert_has screen "$(($(wc -l <fast.csv) - 1)) rows in"

# With the terminal stopped, rows still reach the file and the remote hook is still answered.
python3 terminal.py 80 resume monster -e user-time -I 1ms -o stopped.json \
    -- sh -c 'sleep 0.4; two_phases 200' >screen &
terminal=$!
end_at_exit "$terminal"
wait_for grep -qs '^{"end"' stopped.json
touch resume
wait "$terminal"
assert_has stopped.json '"label":"compute"'
assert_has screen '^user-time '

# The graph is redrawn in place, and shows the two phases: faults only in the first.
NO_COLOR=1 python3 terminal.py 80 - monster --paused -e page-faults -I 10ms --graph all \
    -o phases.json -- two_phases 400 >screen
assert_has screen $'\e7'
monster show phases.json --graph page-faults >graph
assert_has graph '^ +0 ┤.*█.*_{10}'
assert_has graph '\|load +\|compute'
monster show phases.json -o phases.svg
python3 - <<'END'
import re, xml.etree.ElementTree as tree
svg = tree.parse("phases.svg").getroot()
texts = [text.text for text in svg.findall(".//{*}text")]
assert {"load", "compute", "time", "page-faults per second"} <= {t.split(",")[0] for t in texts}, texts
assert any(re.fullmatch(r"[\d.]+ m?s", text) for text in texts), texts
line = next(path for path in svg.findall("{*}path") if path.get("stroke-width") == "1.5")
points = [tuple(map(float, pair)) for pair in re.findall(r"([\d.]+) ([\d.]+)", line.get("d"))]
compute = float(svg.findall("{*}g/{*}rect")[1].get("x"))
floor = max(y for x, y in points)
assert min(y for x, y in points if x < compute) < floor - 50, "no faults while loading"
assert min(y for x, y in points if x > compute + 10) > floor - 5, "faults while computing"
END
