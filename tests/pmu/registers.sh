#!/bin/sh
# monster registers on the emulated Neoverse N1, without privilege.
# shellcheck source=tests/pmu/lib.sh
. "$SRCDIR/tests/pmu/lib.sh"
need_emulator

su user -c "$BUILDDIR/monster/monster registers" >table
cat table
assert_has table '^MIDR_EL1 +0 +0x41.fd0c.'
assert_has table '^  implementer +0x41 '
assert_has table '^  part +0xd0c '
assert_has table '^  counters +6 '
# The kernel shows 0 for both of these.
assert_has table '^PMMIR_EL1.SLOTS +0 +- '
assert_has table '^ID_AA64DFR0_EL1 +0 +- '
assert_has table 'Linux hides its PMU fields'

if monster registers --set turbo-disable=1 -- true 2>err; then fail "--set was accepted"; fi
assert_has err 'none that monster knows'
