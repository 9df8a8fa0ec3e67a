#!/usr/bin/env bash
# What the presets allocations and calls cost javac under --jit, with shikari's own share.
. "$SRCDIR/tests/support/java.sh"
javac_arguments parser || skip "needs the JDK's src.zip, and unzip"

# Prints the seconds of wall time and of CPU time.
cost() {
    local TIMEFORMAT='%R %U %S'
    { time "$@" javac @javac.arguments >/dev/null 2>&1; } 2>&1 | awk '{ print $1, $2 + $3 }'
}

read -r wall cpu < <(cost env)
echo "javac alone: $wall s, $cpu s of CPU"
for preset in allocations calls; do
    read -r our_wall our_cpu < <(cost shikari record -q --preset $preset --jit --)
    echo "  $preset: $(calculate %.1f "$our_wall / $wall") times as long," \
        "$(calculate %.1f "$our_cpu / $cpu") times the CPU; $(shikari report --weight $preset -n 1 2>/dev/null | sed -n "2s/ over.*//p")," \
        "$(wc -c <shikari.data) bytes of recording"
done
