#!/usr/bin/env bash
# Simulated counts make a tight gate, by the recipes of the manual, and unlike runs make none.
. "$SRCDIR/tests/support/lib.sh"
has_simulator || skip "the simulator is not built"

# program NAME INSTRUCTIONS
program() { printf '#!/bin/sh\nexec known_tasks loop %s\n' "$2" >"$1"; chmod +x "$1"; }
recipe() {
    awk -v wanted="$1" '/^## / { here = /A gate for CI/ } /^```/ { fence += here; next }
        here && fence == 2 * wanted - 1' "$SRCDIR/doc/guide/simulation.md"
}

recipe 1 >commands.sh
program old 100000000
program new 100050000
expect_status 0 bash -e commands.sh
assert_has err '^old: .*\(3 runs, simulated'
assert_has err '^instructions +100,[0-9]{3},[0-9]{3} +100,[0-9]{3},[0-9]{3} +\+0.050% .* higher'
program new 100200000
expect_status 1 bash -e commands.sh
assert_has err 'instructions rose by 0.20%'

recipe 2 >baseline.sh
program app 100000000
expect_status 0 bash -e baseline.sh
assert_has baseline.json '"model":"reference"'
program app 100200000
expect_status 1 bash -e baseline.sh

# The whole model repeats, given fixed addresses.
expect_status 0 monster --simulate -r 2 -o runs.csv -- known_tasks loop 1000
if grep -q 'refuses to fix' err; then
    skip_part "the address layout cannot be fixed here"
else
    for column in instructions cycles l1-misses llc-misses branch-misses; do
        assert_equal "unlike values of $column" "$(csv_column runs.csv $column | sort -u | wc -l)" 1
    done
fi

expect_status 0 monster --simulate --model reference,llc=4M/16 -e instructions -o other.json -- ./app
expect_status 125 monster compare baseline.json other.json --fail-above instructions=50
assert_has err 'unlike models \(reference and reference,llc=4M/16\)'
expect_status 0 monster compare baseline.json other.json --format csv
assert_has err 'unlike models'
expect_status 0 monster show baseline.json "$SRCDIR/tests/fixtures/formats/run-v1.json"
assert_has err 'one run was simulated and another was not'

expect_status 125 monster compare --simulate -r 1 -e instructions --fail-above instructions=50 \
    'known_tasks loop 1000' 'known_tasks trap 1000'
assert_has err 'part of the command was not simulated'
