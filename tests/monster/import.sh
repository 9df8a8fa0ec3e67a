#!/bin/bash
# monster import, on made-up files of each format, and the names on stand-in machines.
# shellcheck source=tests/support/lib.sh
. "$SRCDIR/tests/support/lib.sh"

vendors=$SRCDIR/tests/fixtures/vendors
imported=$XDG_CONFIG_HOME/libhpc/imported

use_machine() {
    machine=$TMP/$1
    bash "$SRCDIR/tests/fixtures/machines/build.sh" "$1" "$machine"
}
planned() { "$BUILDDIR/tests/monster/plan_names" "$machine" <<<"$1" | cut -f 3; }
assert_plan() { assert_equal "$1" "$(planned "$1")" "$2"; }
assert_refused() {
    planned "$1" >refusal
    assert_has refusal "$2"
}

# Intel's files
use_machine skylake-sp
assert_refused WORK.STALLS 'unknown event.*monster import FOLDER'
assert_refused tma_stalled 'monster import FOLDER'
planned cylces >refusal
assert_lacks refusal import
expect_status 0 monster import "$vendors/perfmon" --cpu intel-6-55-1
assert_has out '4 of 6 core events, 1 of 1 uncore events, 4 of 7 metrics'
assert_has out 'event WORK.ODD: .*unknown register 0x999'
assert_has out 'event WORK.BAD\\n\[any\]: '
assert_has out 'metric tma_latency: .*retirement latency of WORK.SLOW'
assert_has out 'metric odd_work: its event WORK.ODD was not converted'
assert_has out 'metric cut_short: its formula cannot be read'
assert_plan INST_RETIRED.ANY cpu:c0:0::0:0
LIBPFM_FORCE_PMU=skx assert_plan MEM_LOAD_RETIRED.L3_MISS cpu:271:0::1:3
assert_plan work.stalls:u cpu:2840472:0:u:0:0
assert_plan WORK.SLOW cpu:173:20::2:0
assert_plan cpu/WORK.SLOW,ldlat=5/k cpu:173:5:k:2:0
assert_plan WORK.SLOW/cmask=1,name=a/ cpu:1000173:20::2:0
assert_plan imc_2/UNC_M_WORK.RD/ uncore_imc_2:311:0::0:0
assert_refused cpu/UNC_M_WORK.RD/ 'no event of cpu'
assert_refused WORK.STALS 'did you mean WORK.STALLS'
assert_refused tma_latency 'retirement latency'
assert_refused evil_line 'unknown event'
assert_plan tma_L1_group "$(planned 'x=100 * ({r3840472:u} / 2) / rc0')"
assert_plan tma_stalled_group "$(planned 'x=7 * {cpu/r173,ldlat=32/}')"
assert_plan vendor_cpi "$(planned 'x=(6 - rc0) / 4')"
assert_plan cpi "$(planned 'x=cycles / instructions')"
assert_plan first_channel "$(planned 'x={uncore_imc_0/config=0x311/}')"

# A user's file shadows the import, and may build on it.
cat >"$XDG_CONFIG_HOME/libhpc/shortcuts" <<'END'
event WORK.STALLS = r11
event slow = WORK.SLOW
event slower = cpu/WORK.SLOW,ldlat=64/
tma_slow = tma_slow / 7
END
assert_plan WORK.STALLS cpu:11:0::0:0
assert_plan slow:u cpu:173:20:u:2:0
assert_plan slower cpu:173:40::2:0
assert_plan tma_slow "$(planned 'x=slow')"
rm "$XDG_CONFIG_HOME/libhpc/shortcuts"

# Bad input leaves the earlier import alone.
cp "$imported/intel-6-55-1" earlier
refuses() {
    expect_status 125 monster import "${@:2}"
    assert_has err "$1"
    cmp earlier "$imported/intel-6-55-1" || fail "the earlier import has changed"
}
cp -R "$vendors/perfmon" damaged
chmod -R u+w damaged
head -c 200 "$vendors/perfmon/XYZ/metrics.json" >damaged/XYZ/metrics.json
refuses 'metrics.json:[0-9]+: the file is damaged or cut short' damaged --cpu intel-6-55-1
echo '{"Metrics": 1}' >damaged/XYZ/metrics.json
refuses 'has no list of Metrics' damaged --cpu intel-6-55-1
echo '[]' | tee damaged/XYZ/{metrics,uncore,big}.json >/dev/null
refuses 'no usable event' damaged --cpu intel-6-55-1
rm damaged/XYZ/big.json
refuses 'big.json' damaged --cpu intel-6-55-1
refuses 'depend on its stepping' "$vendors/perfmon" --cpu intel-6-55
refuses 'nothing for the CPU amd-19-11-1' "$vendors/perfmon" --cpu amd-19-11-1
refuses 'no mapfile.csv' "$vendors" --cpu intel-6-55-1
refuses 'not a folder' earlier
refuses 'cannot read the folder' nowhere
refuses 'takes an id' "$vendors/perfmon" --cpu ../../a-b-c
refuses 'takes one folder'
echo 'mine = 1' >mine
refuses 'not an earlier import' "$vendors/perfmon" --cpu intel-6-55-1 -o mine
assert_has mine 'mine = 1'
assert_equal 'the imports' "$(ls "$imported")" intel-6-55-1

# Only a name that could be in the import has it read.
echo '[damaged' >"$imported/intel-6-55-1"
assert_plan cycles cpu:0:0::0:0
assert_plan l1-misses "$(planned PAPI_L1_DCM)"
assert_refused WORK.SLOW 'intel-6-55-1:1: .*monster import. again'
rm "$imported/intel-6-55-1"

expect_status 0 monster import "$vendors/perfmon" --cpu intel-6-55-1 -o named
expect_status 0 monster import "$vendors/perfmon" --cpu INTEL-6-55-1 -o -
cmp out named || fail "standard output is not the file"
HPC_SHORTCUTS=named assert_plan tma_stalled "$(planned 'x=100 * ({r3840472:u} / 2) / rc0')"
HPC_SHORTCUTS=$SRCDIR/tests/fixtures/formats/shortcuts-v2 assert_plan 'done' cpu:271:0::2:3
HPC_SHORTCUTS=$SRCDIR/tests/fixtures/formats/shortcuts-v2 assert_plan busy-share "$(planned 'x=r1000271 / r271')"

# PAPI's presets
assert_plan PAPI_TOT_INS:u "$(planned instructions:u)"
assert_plan PAPI_TLB_DM "$(planned tlb-walks)"
assert_plan PAPI_FP_OPS "$(planned fp-operations)"

# Two core types, from an import for every stepping
use_machine alder-lake
expect_status 0 monster import "$vendors/perfmon" --cpu intel-6-97
assert_plan WORK.STALLS 'cpu_atom:831:0::1:0 cpu_core:2840472:0::0:0'
assert_plan cpu_atom/WORK.STALLS/ cpu_atom:831:0::1:0
assert_refused cpu_atom/WORK.SLOW/ 'no event of cpu_atom'
assert_plan tma_slow "$(planned 'x=7 * {cpu_core/r173,ldlat=32/}')"

# Linux's tables
use_machine zen4
expect_status 0 monster import "$vendors/linux" --cpu amd-19-11-1
assert_has out 'metric work_loop: .*in terms of itself'
assert_plan work.wide cpu:1000010a5:0::0:0
assert_plan amd_umc_1/umc_work.rd/ amd_umc_1:109:0::0:0
assert_plan Shares_group '50 1'
use_machine grace
expect_status 0 monster import "$vendors/linux/arm64" --cpu arm-41-d4f-r0p1
assert_has out 'metric vendor_retiring: the files do not define its event no_such_event'
expect_status 0 monster import "$vendors/linux" --cpu arm-41-d4f-r0p0
assert_plan STANDARD_WORK armv8_pmuv3_0:4111:0::0:0
assert_plan vendor_retiring 8

# Arm's files
expect_status 0 monster import "$vendors/telemetry" --cpu arm-41-d4f-r0p0
assert_plan SOME_WORK armv8_pmuv3_0:4120:0::0:0
assert_plan General_group 25
expect_status 0 monster import "$vendors/telemetry" --cpu arm-41-d4f-r1p0 -o -
assert_has out 'event=0x4122'
expect_status 125 monster import "$vendors/telemetry" --cpu arm-41-d4f
assert_has err 'depend on its revision'

# On this machine, whatever it is, the tools list and count what was imported for it.
id=$(monster info --format json | sed -n 's/.*"id": *"\([^"]*\)".*/\1/p' | head -n 1)
printf 'version 2\nevent OWN.FAULTS = page-faults\nown_twice = 2 * OWN.FAULTS\n' >"$imported/${id,,}"
expect_status 0 monster list --all 'own*'
assert_has out 'OWN.FAULTS'
need_perf
expect_status 0 monster -e OWN.FAULTS -s own_twice -o run.csv -- true
assert_between OWN.FAULTS "$(csv_sum run.csv OWN.FAULTS)" 10 1e6
assert_equal own_twice "$(csv_sum run.csv own_twice)" "$((2 * $(csv_sum run.csv OWN.FAULTS)))"
