# shellcheck shell=bash disable=SC2119
# shikari annotate puts known counts on the right lines and instructions.
. "$SRCDIR/tests/support/stacks.sh"
need python3 strip
grep -Eq "define HAVE_$([[ $(uname -m) == x86_64 ]] && echo ZYDIS || echo CAPSTONE)" \
    "$BUILDDIR/config.h" || skip "built without a disassembler"

annotate() { shikari annotate --weight samples "$@" >out 2>err || fail "annotate: $(cat err)"; }
# field COLUMN TEXT: of the CSV rows whose text holds TEXT.
field() { paste <(csv_column out "$1") <(csv_column out text) | grep -F -- "$2" | cut -f1; }

mkdir sources
mv pages.c sources/
(cd sources; build ../pages)
record_faults ./pages
rm pages

annotate --mode source --format csv main
assert_equal "faults of the line" "$(field self 'ten faults')" 10
assert_between "cost of the call" "$(field in_calls 'the call')" 30 31
assert_equal "callee" "$(field callee 'the call')" fill
assert_equal "loops around the line" "$(field loop_depth 'ten faults')" 1
assert_equal "loops around the call" "$(field loop_depth 'the call')" 0

annotate main
assert_has out "ten faults"
assert_has out " 3[01] .*(call|bl) +fill$"
assert_has out "(call|bl) +mmap@plt$"
annotate fill
assert_has out " 30 +[|/].* (mov|strb) "
assert_has out " / +[0-9]+: .*"
assert_has out "\|.* L[0-9]+: "
assert_has out '\\ .* L[0-9]+$'
assert_lacks out $'\e|newer'
annotate --color always fill
assert_has out $'\e\\[38;5;196m.*thirty'
annotate --mode assembly fill
assert_lacks out thirty
annotate -o fill.json fill
python3 -c 'import json
rows = json.loads(open("fill.json").readlines()[1])["rows"]
assert [r["self"] for r in rows if "<script>" in r["text"] and r["self"]] == [30], rows'

# Sources that have changed, moved, or been replaced by something else.
sed -i 's/thirty faults/thirty\x1b[2J faults/; s/$/\r/' sources/pages.c
touch -d '1 minute' sources/pages.c
annotate fill
assert_has out "newer than the binary"
assert_has out 'thirty\\x1b\[2J faults <script> \*/$'
mv sources moved
annotate fill
assert_has out "cannot read the source.*--source-map"
annotate --mode source main
assert_has out "pages.c \(not read: No such file"
assert_has out " 10 .* [0-9]+: pages.c$"
assert_lacks out " [0-9]+:$"
mkdir short
head -n 3 moved/pages.c >short/pages.c
annotate --mode source --source-map short main
assert_has out "pages.c has no line [0-9]+"
assert_lacks out " [0-9]+:$"
for map in "$PWD/sources/=moved" moved; do
    annotate --source-map "$map" fill
    assert_has out thirty
done
mkdir sources
mkfifo sources/pages.c
annotate fill
assert_has out "not a regular file"
if is_root; then
    rm sources/pages.c
    install -m 600 -o 65534 moved/pages.c sources/
    annotate fill
    assert_lacks out thirty
fi

expect_status 125 shikari annotate fil
assert_has err "did you mean.*fill"
expect_status 125 shikari annotate --mode sauce fill
assert_has err "source"

cp "$SRCDIR/tests/fixtures/code/pages.c" .
build whole
strip whole -o stripped
record_faults ./stripped
annotate "$(grep -Eo 'stripped\+0x[0-9a-f]+ 3[0-2]$' folded | cut -d' ' -f1)"
assert_has out " 30 .* (mov|strb) "
assert_has out "build it with -g"
mkdir symbols
objcopy --only-keep-debug whole symbols/debug
rm stripped
annotate --debug-dir symbols main
assert_has out " 3[01] .*the call"
assert_has out "(call|bl) +fill$"
assert_has out "(call|bl) +mmap@plt$"

# A call counts once in a recursion, and an inlined function has lines of its own.
record_faults stack_shapes deep inlined
annotate --mode source --format csv --keep touch descend
assert_between "cost of the recursive call" "$(field in_calls 'descend(left - 1)')" 10 14
annotate --format csv inner_inline
assert_between "cost of the inlined call" "$(field in_calls 'touch();')" 10 14

shikari record -e cpu-clock -- stack_shapes stub 2>err
annotate
assert_has out "skidded"
