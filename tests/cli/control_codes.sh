#!/usr/bin/env bash
# No format lets a name steer a terminal, and CSV for programs keeps the name's bytes.
. "$SRCDIR/tests/support/report.sh"
need python3
export NO_COLOR=1

# An escape sequence, a bell, a return, and the C1 code that begins a sequence.
name=$'red\e[31m\a\r\xc2\x9bx'

# on_terminal COMMAND...: leaves in `screen` what the command sent to a wide, raw terminal.
on_terminal() {
    python3 -c 'import contextlib, fcntl, os, struct, subprocess, sys, termios, tty
ours, theirs = os.openpty()
tty.setraw(theirs)
fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 50, 300, 0, 0))
child = subprocess.Popen(sys.argv[1:], stdout=theirs, stderr=theirs)
os.close(theirs)
with contextlib.suppress(OSError):
    for chunk in iter(lambda: os.read(ours, 65536), b""):
        sys.stdout.buffer.write(chunk)
sys.exit(child.wait())' "$@" >screen || fail "$* failed: $(cat -v screen)"
}

assert_harmless() {
    on_terminal "$@"
    assert_has screen 'red\\+(x1b|u001b)\[31m'
    assert_lacks screen $'[\e\a\r]|\xc2\x9b'
}

assert_exact() {
    expect_status 0 "$@"
    [[ $(<out) == *"$name"* ]] || fail "$* changed the name: $(cat -v out)"
}

json='red\\u001b[31m\\u0007\\r\\u009bx'
sed -E "s/\"(span|late|traced_spans-20733|page-faults|example|\.\/traced_spans)\"/\"$json\"/g" \
    "$SRCDIR/tests/fixtures/formats/run-v1-split.json" >run.json
for format in table csv json; do
    assert_harmless named_region "$name" "$format"
    assert_harmless monster show run.json --format "$format"
    assert_harmless monster show run.json --summary --format "$format"
    assert_harmless monster show run.json run.json --format "$format"
    assert_harmless monster compare run.json run.json --format "$format"
done
assert_harmless monster show run.json --format svg
assert_exact named_region "$name" csv
assert_exact monster show run.json --format csv
assert_exact monster show run.json --summary --format csv

expect_status 0 named_region '  =1+1' csv
assert_has out "^\"'  =1\\+1\","

have shikari || exit 0

text='red%1b[31m%07%0d%c2%9bx'
recording named.data "#detail|$text" "#fact|command|$text" "#fact|host|$text" "#note|$text" \
    "#mark|$text|1" "#point|$text|1|1" "main;$text:3|5|label=$text|thread=$text|process=$text"
for format in table csv json; do
    for view in tree heavy hot-path log marks series info; do
        assert_harmless shikari report named.data --view "$view" --format "$format"
    done
    for group in function thread label "$name"; do
        assert_harmless shikari report named.data --by "$group" --format "$format"
    done
    assert_harmless shikari annotate named.data --format "$format"
    assert_harmless shikari compare named.data named.data --threshold 0 --format "$format"
done
for format in folded callgrind firefox svg html; do
    assert_harmless shikari export named.data --format "$format"
done
assert_exact shikari report named.data --format csv
