#!/bin/bash
# shikari record --jit on a JVM that it starts: names, lines, whole stacks, and code that moves.
# shellcheck source=tests/support/java.sh
. "$SRCDIR/tests/support/java.sh"
compile_java Split Churn
line=$(grep -n 'the hot line' src/main/java/demo/Split.java | cut -d : -f 1)

# record_java ARGUMENT...: leaves the JVM's perf map in the file map.
record_java() {
    expect_status 0 shikari record -q --jit -- java "$@"
    mv "/tmp/perf-$(head -n 1 out).map" map
}
split() { calculate %.2f "$(weigh 'Split\.heavy' samples) / $(weigh 'Split\.light' samples)"; }

record_java demo.Split 80000
assert_between "whole stacks" "$(whole_share -i shikari.data)" 98 100
assert_between "named frames" "$(named_share -i shikari.data)" 98 100
assert_between "heavy over light" "$(split)" 2 4.5
assert_has stacks ';JavaMain;.*;void demo\.Split\.main\(java\.lang\.String\[\]\);void demo\.Split\.work\(java\.lang\.String\[\]\);long demo\.Split\.heavy\(long, int\);long demo\.Split\.step\(long, int\) '
assert_has map ' long demo\.Split\.heavy\(long, int\)$'
assert_between "samples in the inlined method" "$(weigh 'Split\.step' samples)" \
    "$(($(weigh 'Split\.work' samples) / 2))" 100000
assert_between "those that are left with --charge-inlined" \
    "$(weigh 'Split\.step' samples --charge-inlined)" 0 "$(($(weigh 'Split\.step' samples) / 2))"
shikari report --format csv >flat.csv
assert_has flat.csv 'Split\.step.*,\[jit\]'
assert_equal "the hot line" "$(hot_line Split.step)" "$line"
expect_status 0 shikari annotate Split.step
assert_has out "$line: .*// the hot line"
assert_lacks out 'instructions|cannot read'
mkdir -p elsewhere/module
mv src elsewhere/module/
(cd demo && expect_status 0 shikari annotate ../shikari.data Split.step --source-map ../elsewhere)
assert_has demo/out "$line: .*// the hot line"

record_java -Xint demo.Split 3000
assert_between "whole stacks, interpreted" "$(whole_share -i shikari.data)" 97 100
assert_between "named frames, interpreted" "$(named_share -i shikari.data)" 97 100
assert_between "heavy over light, interpreted" "$(split)" 2 4.5
assert_equal "the hot line, interpreted" "$(hot_line Split.step)" "$line"

record_java -XX:+UseSerialGC -XX:ReservedCodeCacheSize=4m -Xbatch demo.Churn
assert_between "samples of Red" "$(weigh 'runRed.*Red/.*applyAsLong' samples)" 20 100000
assert_between "samples of Blue" "$(weigh 'runBlue.*Blue/.*applyAsLong' samples)" 20 100000
assert_equal "samples under the other class's name" \
    "$(weigh 'runRed.*Blue/.*applyAsLong|runBlue.*Red/.*applyAsLong' samples)" 0
assert_between "named frames while code comes and goes" "$(named_share -i shikari.data)" 98 100

# A JVM that inherits the option after the recording has ended runs as usual.
options=$(shikari record -q --jit -- printenv JAVA_TOOL_OPTIONS 2>/dev/null)
if [[ $options != */.shikari-* ]]; then
    JAVA_TOOL_OPTIONS=$options expect_status 0 java -XX:-DumpPerfMapAtExit demo.Split 1
fi
expect_status 0 shikari record --jit -- env -u JAVA_TOOL_OPTIONS java demo.Split 1
assert_has err "runs without shikari's agent.*--jit -p PID"

# Root's agent may lie where the user that the command becomes cannot read it.
if is_root; then
    mkdir -m 700 private
    mkdir -p private/record/java/agent
    cp "$(command -v shikari)" private/
    cp "$BUILDDIR/shikari/record/java/agent/shikari-java.so" private/record/java/agent/
    expect_status 0 private/shikari record -q --jit -- setpriv --reuid=65534 --regid=65534 \
        --clear-groups java -XX:-DumpPerfMapAtExit demo.Split 10000
    assert_between "samples of another user's JVM" "$(weigh 'Split\.heavy' samples)" 10 100000
    copy=$(grep -o -m 1 '/tmp/\.shikari-[^/]*' err)
    [[ ! -e $copy ]] || fail "$copy was left behind"
fi

javac_arguments tree || skip_rest "the JDK's source or unzip is not installed"
expect_status 0 shikari record -q --jit -- javac -J-XX:-DumpPerfMapAtExit @javac.arguments
assert_between "whole stacks of javac" "$(whole_share -i shikari.data)" 98 100
assert_between "named frames of javac" "$(named_share -i shikari.data)" 98 100
