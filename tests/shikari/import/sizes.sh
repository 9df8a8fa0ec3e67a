#!/usr/bin/env bash
# shikari size: known sizes, the sums of binutils' size, comparisons, and files that it refuses.
. "$SRCDIR/tests/support/report.sh"
need size objcopy strip ar
export CCACHE_DISABLE=1

cat >app.c <<'END'
extern const char table[3000];
extern void assembled(void);
char zeroed[5000];
static int counts[100] = {1};
extern char other_name[5000] __attribute__((alias("zeroed")));
__thread char thread_zeroed[700];
__thread char thread_set[300] = {1};
int main(int argc, char **argv)
{
    static char cache[900];
    assembled();
    return counts[argc]++ + cache[argc]++ + table[argc] + thread_set[argc] + thread_zeroed[argc];
}
END
cat >table.c <<'END'
const char table[3000 + MORE] = {1};
END
# An alias, a function inside another, and 40 bytes that no symbol covers.
cat >code.s <<'END'
    .section .mine, "ax"
    .globl assembled, __assembled
    .type assembled, %function; .type __assembled, %function; .type in, %function
assembled: __assembled: .fill 100
in: .fill 60
    .size assembled, 160; .size __assembled, 160; .size in, 20
    .fill 40
    .section .note.GNU-stack, "", %progbits
END
"$CC" -g -DMORE=0 -fPIC -c app.c table.c code.s
"$CC" -Wl,--build-id -o app app.o table.o code.o
"$CC" -shared -o libapp.so app.o table.o code.o
"$CC" -g -DMORE=1000 -o grown app.o table.c code.o
ar rcs libapp.a app.o table.o code.o
mkdir debug
objcopy --only-keep-debug app debug/app.debug
strip -o stripped app

# rows COLUMNS ARGUMENT...: those cells of the CSV, a row on each line.
rows() {
    expect_status 0 shikari size --format csv "${@:2}"
    cells "$1" <out | tr ' ' '\n'
    echo
}
sum() { awk -F, '{ sum += $NF } END { print sum + 0 }'; }

for file in app libapp.so app.o code.o libapp.a stripped debug/app.debug; do
    rows kind,self "$file" --by kind >kinds
    ours=$(for kind in text data bss; do matches "^$kind," kinds | sum; done | xargs)
    assert_equal "text, data and bss of $file" "$ours" "$(size -t "$file" | awk 'END { print $1, $2, $3 }')"
    for group in function file section; do
        assert_equal "$file by $group" "$(rows self "$file" --by $group | sum)" "$(sum <kinds)"
    done
    assert_equal "the length of $file" "$(rows self "$file" --weight file-bytes | sum)" "$(stat -c %s "$file")"
done
{ rows section,self app --by section && rows section,self app --by section --weight file-bytes; } | sort -u >ours
size -A app | awk '/^\./ && $2 { print $1 "," $2 }' | sort >theirs
assert_has theirs '^\.debug_info,'
assert_equal "sections that differ from size -A's" "$(comm -13 ours theirs)" ''

# has_known_sizes ARGUMENT...
has_known_sizes() {
    rows function,self "$@" >symbols
    for row in zeroed,5000 table,3000 cache,900 thread_zeroed,700 counts,400 thread_set,300 \
        assembled,160 '\[.mine\],40'; do
        assert_has symbols "^(main\.)?$row\$"
    done
    assert_lacks symbols '^(other_name|__assembled|in|\.text|app\.c),'
}
for file in app libapp.so libapp.a debug/app.debug; do has_known_sizes $file; done
has_known_sizes stripped --debug-dir debug
assert_equal "the files of data" "$(rows file,self app --by file --where 'section=.t[db]*')" "$(pwd -P)/app.c,1000"
rows file,self app --by file >files
assert_has files '/table\.c,3000$'
assert_equal "an object's file" "$(rows file,self table.o --by file --where section=.rodata)" table.c,3000
assert_equal "a member" "$(rows library,self libapp.a --by library --where section=.mine)" code.o,200

expect_status 0 shikari size app
assert_equal "the heading" "$(sed -n 2p out | tr -d ,)" \
    "$(size app | awk 'END { print $4, "bytes loaded: text", $1, "data", $2, "bss", $3 }')"
assert_has out ' 3\.00 kB +table '
assert_lacks out 'Note|sample'
expect_status 0 shikari size stripped
assert_has out 'Note: The file is stripped'
expect_status 0 shikari size app --view tree
assert_has out '3\.00 kB +table\.c '
expect_status 0 shikari size app -o size.folded
assert_has size.folded '^\.rodata;table\.c;table 3000$'
for name in svg html json callgrind pprof; do expect_status 0 shikari size app -o size.$name; done
assert_has size.svg 'table\.c'
assert_has size.json '"format": ?"shikari-report"'
expect_status 0 shikari report size.pprof --format csv
assert_has out '^3000,3000,table,'

rows function,self_change app grown >changes
assert_has changes '^table,1000$'
assert_has changes '^main,0$'
rows file,old_self,new_self app grown --by file >changes
assert_has changes '/table\.c,3000,4000$'
rows kind,self_change app grown --by kind >changes
assert_has changes '^bss,0$'
expect_status 0 shikari size app grown --fail-above table=40
assert_has out '\+1\.00 kB +\+33% +table '
assert_lacks out ' main '
expect_status 1 shikari size app grown --fail-above table=30
expect_status 1 shikari size app grown --fail-above .rodata=30
expect_status 1 shikari size app grown --fail-above 1
expect_status 0 shikari size app grown -o change.html

# put FILE OFFSET BYTES
put() { printf '%b' "$3" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none; }
cp libapp.so bare.so
put bare.so 40 '\0\0\0\0\0\0\0\0'
put bare.so 60 '\0\0\0\0'
assert_equal "the length without sections" "$(rows self bare.so --weight file-bytes | sum)" "$(stat -c %s bare.so)"
rows function,self bare.so >symbols
assert_has symbols '^assembled,160$'
assert_has err 'lists no sections'
echo 'char common[2000];' | "$CC" -fcommon -c -x c - -o common.o
expect_status 0 shikari size common.o
assert_has out 'Common variables of 2\.00 kB'

# A path that is too long for the table keeps its end.
"$CC" -g -DMORE=0 -shared "-fdebug-prefix-map=$PWD=$(printf '/folder%.0s' {1..40})" table.c -o far.so
expect_status 0 shikari size far.so
assert_has out ' \.\.\.[a-z/]+/table\.c '

for length in 20 5000 -1; do
    head -c $length app >short
    assert_refused 'short is cut short or damaged' size short
done
for length in 30 5000 -10; do
    head -c $length libapp.a >short.a
    assert_refused 'short\.a is cut short or damaged' size short.a
done
cp table.o huge.o
put huge.o $(($(od -An -tu8 -j40 -N8 table.o) + 64 + 32)) '\0\0\1'
assert_refused 'cut short or damaged' size huge.o
ar rcT thin.a app.o
ar rc mixed.a app.o app.c
: >empty
mkfifo pipe
assert_refused 'thin archive' size thin.a
assert_refused 'app\.c in mixed\.a is not ELF' size mixed.a
assert_refused 'app\.c is not ELF' size app.c
assert_refused 'empty is not ELF' size empty
assert_refused 'is a script' size "$SRCDIR/tests/shikari/import/sizes.sh"
assert_refused 'not a regular file' size pipe
assert_refused 'cannot open missing' size app missing
assert_refused 'needs a binary' size
assert_refused 'use function, file, section' size app --by thread
assert_refused 'needs two builds' size app --fail-above 1
assert_refused 'compared as table' size app grown -o change.svg
assert_refused 'destroy an input' size app -o app
assert_refused 'shikari size' report app
