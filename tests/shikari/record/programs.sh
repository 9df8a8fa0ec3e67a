#!/bin/bash
# shikari record on other people's programs, stripped and without frame pointers, or compiled as
# they run.
# shellcheck source=tests/support/record.sh
. "$SRCDIR/tests/support/record.sh"
need sqlite3 perf java node

query=$(sqlite_query 300000)
shikari record -q -- sqlite3 :memory: "$query" >/dev/null
assert_between "whole stacks of sqlite3" "$(whole_share -i shikari.data)" 98 100
shikari report --by library --format csv >ours.csv
perf record -q -N -F 1000 -- sqlite3 :memory: "$query" >/dev/null
perf report --stdio --sort dso 2>/dev/null | awk '/%/ && !/^#/ { print $2, $1 + 0 }' >theirs
read -r library share <theirs
assert_equal "the top library" "$(csv_column ours.csv library | sed -n 1p)" "$library"
ours=$(calculate %.1f "100 * $(csv_column ours.csv self | sed -n 1p) / $(csv_sum ours.csv self)")
assert_between "its share, less perf's" "$(calculate %.1f "$ours - $share")" -10 10

c_source 25 >big.c
shikari record -q -- "$(gcc -print-prog-name=cc1)" -quiet -O2 big.c -o big.s
assert_between "whole stacks of cc1" "$(whole_share -i shikari.data)" 98 100

cat >Busy.java <<'JAVA'
public class Busy {
    static long crunchNumbers(long x) {
        for (int i = 0; i < 100000; i++) x = x * 31 + (x >> 7);
        return x;
    }
    public static void main(String[] args) {
        long x = 1;
        for (int i = 0; i < 4000; i++) x = crunchNumbers(x);
        System.out.println(ProcessHandle.current().pid() + " " + x);
    }
}
JAVA
javac Busy.java
JAVA_TOOL_OPTIONS=-XX:-Inline timed expect_status 0 shikari record -q --jit -- java Busy
read -r pid _ <out
rm -f "/tmp/perf-$pid.map"
assert_has err 'PreserveFramePointer.* -XX:-Inline'
assert_between "samples in the Java method" "$(weigh 'Busy.crunchNumbers' samples)" 100 "$elapsed_ms"

cat >busy.js <<'JS'
function crunchNumbers(x) {
    for (let i = 0; i < 100000; i++) x = (x * 31 + (x >> 7)) | 0;
    return x;
}
let x = 1;
for (let i = 0; i < 3000; i++) x = crunchNumbers(x);
console.log(String(process.pid), x);
JS
timed expect_status 0 shikari record -q --jit -- node busy.js
read -r pid _ <out
rm -f "/tmp/perf-$pid.map"
assert_between "samples in the Node function" "$(weigh 'crunchNumbers' samples)" 100 "$elapsed_ms"
