#!/bin/bash
# --jit on Java: whole stacks, named frames, the hot line beside JFR's, and what it costs javac.
# shellcheck source=tests/support/java.sh
. "$SRCDIR/tests/support/java.sh"
need jfr
compile_java Split
javac_arguments code tree util || skip "the JDK's source or unzip is not installed"
java -version 2>&1 | sed -n 1p

print_shares() {
    echo "$1: $(whole_share -i shikari.data)% of stacks whole, $(named_share -i shikari.data)% of Java frames named (targets: 98%)"
}

# measure NAME PROGRAM OPTION-PREFIX ARGUMENT...
measure() {
    shikari record -q --jit -- "$2" "$3-XX:-DumpPerfMapAtExit" "${@:4}" >/dev/null 2>&1
    print_shares "$1, launched"
    cp shikari.data "$1.data"
    "$2" "${@:4}" >/dev/null 2>&1 &
    sleep 1
    shikari record -q --jit -p $! 2>/dev/null
    wait $!
    print_shares "$1, attached"
}

measure Split java '' demo.Split 300000
echo "Split, heavy over light: $(calculate %.2f \
    "$(weigh 'Split\.heavy' samples) / $(weigh 'Split\.light' samples)") (in truth 3)"
measure javac javac -J @javac.arguments

# Without DebugNonSafepoints, JFR knows the lines of safepoints only.
flight=(-XX:+UnlockDiagnosticVMOptions -XX:+DebugNonSafepoints
    '-XX:StartFlightRecording=filename=split.jfr,settings=profile')
java "${flight[@]}" demo.Split 300000 >/dev/null
theirs=$(jfr print --events jdk.ExecutionSample --stack-depth 1 split.jfr |
    awk '/line:/ { sub(/\(.*/, "", $1); print $1 ":" $NF }' | sort | uniq -c | sort -g |
    awk 'END { print $2 }')
ours=$(shikari report -i Split.data --format csv 2>/dev/null | sed -n 2p | grep -o 'demo\.[A-Za-z.]*')
echo "Split, hot line: shikari $ours:$(hot_line "${ours#demo.}" -i Split.data), JFR $theirs"

# The time of javac alone, without the naming that follows it.
cat >timed_javac <<'SCRIPT'
start=$EPOCHREALTIME
javac "$@" @javac.arguments >/dev/null 2>&1 &
wait $!
awk "BEGIN { print $EPOCHREALTIME - $start }"
echo "/tmp/perf-$!.map" >>maps
SCRIPT
for ((i = 0; i < ${RUNS:-15}; i++)); do
    bash timed_javac >>alone
    shikari record -q -- bash timed_javac >>sampled 2>/dev/null
    shikari record -q --jit -- bash timed_javac >>described 2>/dev/null
    bash timed_javac "${flight[@]/#/-J}" >>flown
done
xargs rm -f <maps
slower() { calculate %.1f "100 * $(median <"$1") / $(median <alone) - 100"; }
echo "javac: $(median <alone) s alone, $(slower described)% slower under --jit (target: at most 5%)," \
    "$(slower sampled)% when sampled without it, $(slower flown)% under JFR"
