#!/bin/bash
# monster registers. Every --set goes to stand_in_registers, which holds no code that opens
# /dev/cpu, but for the last, in a mount namespace whose /dev has only ordinary files.
# shellcheck disable=SC2016
. "$SRCDIR/tests/support/lib.sh"
need python3 setsid
registers=$BUILDDIR/tests/monster/stand_in_registers
assert_has "$BUILDDIR/monster/monster" '/dev/cpu/%d/msr'
assert_lacks "$registers" '/dev/cpu/%d'

# value FILE CPU REGISTER FIELD
value() { awk -F, -v key="$2 $3 $4" '$1 " " $2 " " $4 == key { print $5; n++ } END { exit n != 1 }' "$1"; }
# cpuid 'CPUS' LEAF WORDS, msr 'CPUS' NUMBER VALUE
cpuid() { for cpu in $1; do echo "$3" >"cpu$cpu/cpuid-$2"; done; }
msr() { for cpu in $1; do printf '%016x\n' "0x$3" >"cpu$cpu/msr-$2"; done; }
state() { grep -r '' cpu? --include='msr-*' --exclude='*.*' | sort; }
is_restored() { [[ $(state) == "$before" ]]; }
assert_restored() { assert_equal "the registers" "$(state)" "$before"; }
refuses() {
    expect_status 125 "$registers" "${@:2}"
    assert_has err "$1"
    [[ ! -e ran ]] || fail "the command ran"
    assert_restored
}
all='0 1 2 5'
new_machine() {
    rm -rf cpu? writes
    mkdir -p cpu{0,1,2,5} sys/devices/system/cpu
    echo 0-2,5 >sys/devices/system/cpu/online
    cpuid "$all" 0 "20 $1 0 0"
    cpuid "$all" 1 "$2 0 8000 0"
}

# This machine, as the kernel knows it.
monster registers --format csv >own.csv
first=$(awk -F, 'NR == 2 { print $1 }' own.csv)
if [[ $(uname -m) == x86_64 ]]; then
    own=$(awk -F, '$2 == "CPUID.1.EAX" && $5 != "" { print $1; exit }' own.csv)
    for field in 'cpu family' model stepping; do
        assert_equal "$field" "$(value own.csv "$own" CPUID.1.EAX "${field#cpu }")" \
            "$(awk -F'\t*: ' -v field="$field" '$1 == field { print $2; exit }' /proc/cpuinfo)"
    done
fi
monster registers -C "$first" --format json >own.json
python3 -c 'import json, sys
head, *rows = map(json.loads, open("own.json"))
assert head == {"format": "monster-registers", "version": 1}
assert {row["cpu"] for row in rows} == {int(sys.argv[1])}
assert all((row["value"] is None) == (row["raw"] is None) == bool(row["cause"]) for row in rows)' "$first"

# Zen 4.
new_machine 68747541 a10f11
cpuid "$all" 80000001 '0 0 800400 0'
cpuid "$all" 80000021 '2000 0 0 0'
msr "$all" c0010015 49000011
msr "$all" c0000108 3c0
msr "$all" c0010202 100531ea0
"$registers" --format csv >zen.csv
assert_equal family "$(value zen.csv 5 CPUID.1.EAX family)" 25
assert_equal model "$(value zen.csv 5 CPUID.1.EAX model)" 17
assert_equal event "$(value zen.csv 5 PERF_CTL1 event)" $((0x1a0))
assert_has zen.csv '^0,PERF_CTL5,,event,,.*hypervisor refuses'
assert_has zen.csv '^0,PERF_CNTR_GLOBAL_CTL,,enabled-counters,,CPUID says'
expect_status 0 "$registers" --set 'turbo-disable=1,*PREFETCH*=1' -- cat cpu5/msr-c00{10015,00108}
assert_equal "AMD's switches" "$(xargs <out)" '000000004b000011 00000000000003ef'
cpuid "$all" 80000021 '0 0 0 0'
before=$(state)
refuses 'PREFETCH_CONTROL of CPU 0: CPUID says' --set '*prefetch*=1' -- touch ran

# Knights Landing has other prefetchers at the same address, and a future model may.
for version in 50671 400f10; do
    new_machine 756e6547 $version
    msr "$all" 1a0 850089
    msr "$all" 1a4 1
    before=$(state)
    "$registers" >table
    assert_has table '^MSR_MISC_FEATURE_CONTROL +0-2,5 +- '
    assert_has table "does not know the prefetchers' switches on this model"
    assert_lacks table 'prefetch-disable'
    refuses 'it has turbo-disable$' --set l2-prefetch-disable=1 -- touch ran
done

# Alder Lake. CPUs 0 and 1 are one core, and share their prefetchers; 2 and 5 are E-cores.
new_machine 756e6547 90672
cpuid "$all" a '7300605 0 0 8603'
cpuid '0 1' 1a '40000001 0 0 0'
cpuid '2 5' 1a '20000001 0 0 0'
msr "$all" 1a0 850089
msr '0 2' 1a4 20
msr 5 1a4 24
ln cpu0/msr-1a4 cpu1/
msr "$all" 186 0
msr 1 186 2d3412e
before=$(state)
"$registers" >table
assert_has table '^CPUs 2,5: intel-6-97-atom$'
assert_has table '^IA32_MISC_ENABLE +0-2,5 +0x850089'
assert_has table '^IA32_PERFEVTSEL0 +0,2,5 +0x0$'
assert_has table '^IA32_PERFEVTSEL0 +1 +0x2d3412e +event=0x2e umask=0x41 user kernel interrupt enable invert cmask=2$'
assert_has table '^IA32_PERFEVTSEL5 '
assert_lacks table '^IA32_PERFEVTSEL6 '
assert_has table '^  fixed-counter-bits +48'
[[ ! -e writes ]] || fail "showing wrote"

refuses 'end the line with -- COMMAND' --set turbo-disable=1
refuses 'needs --set' -- touch ran
for setting in turbo-disable turbo-disable=2 '' 'turbo-disable=1,'; do
    refuses 'takes FIELD=0 or FIELD=1' --set "$setting" -- touch ran
done
refuses "no field 'enable' that can be set" --set enable=1 -- touch ran
refuses "CPU 2 has no field 'l2-adjacent" --set l2-adjacent-prefetch-disable=1 -- touch ran
refuses 'CPU 3' -C 3 --set turbo-disable=1 -- touch ran
mv cpu5/cpuid-0 hidden
refuses 'CPU 5 has no field' --set turbo-disable=1 -- touch ran
mv hidden cpu5/cpuid-0
[[ ! -e writes ]] || fail "a refused run wrote"

change=("$registers" --set turbo-disable=1 --set '*prefetch-disable=1' --)
expect_status 7 "${change[@]}" sh -c 'cat cpu?/msr-1a4 cpu5/msr-1a0; exit 7'
assert_equal "Intel's switches" "$(sed 's/^0*//' out | xargs)" '2f 2f 2d 2d 4000850089'
assert_restored
expect_status 0 "$registers" -C 2,5 --set l1-prefetch-disable=0 -- cat cpu{2,5}/msr-1a4
assert_equal "a switch that was on" "$(sed 's/^0*//' out | xargs)" '20 20'
assert_restored
expect_status 127 "${change[@]}" no-such-program
assert_restored
expect_status 137 "${change[@]}" sh -c 'kill -KILL $$'
assert_restored
expect_status 125 "${change[@]}" "${change[@]}" touch ran
assert_has err 'another `monster registers --set` is running'
assert_restored

# A bit that something else changes meanwhile stays as that left it.
expect_status 0 "${change[@]}" sh -c 'echo 0000004000850088 >cpu2/msr-1a0'
assert_equal "the other bits" "$(<cpu2/msr-1a0)" 0000000000850088
msr 2 1a0 850089

# Half way across the CPUs.
touch cpu2/msr-1a4.refuses
rm writes
refuses 'cannot change MSR_MISC_FEATURE_CONTROL of CPU 2: .*lockdown' "${change[@]:1}" touch ran
assert_has writes '^1 1a0 4000850089$'
mv cpu2/msr-1a4.{refuses,ignores}
refuses 'the write had no effect' "${change[@]:1}" touch ran
mv cpu2/msr-1a4.{ignores,kills}
expect_status 137 "${change[@]}" touch ran
is_unlocked() { flock -n cpu0/cpuid-0 true; }
wait_for is_unlocked
assert_restored
[[ ! -e ran ]] || fail "the command ran"

# One that cannot be put back does not keep the others.
expect_status 125 "${change[@]}" touch cpu1/msr-1a0.refuses
assert_has err 'cannot put back IA32_MISC_ENABLE of CPU 1 \(MSR 0x1a0\), which was 0x850089'
rm cpu1/msr-1a0.refuses
msr 1 1a0 850089
assert_restored

# Sets $tool, $command and $guard.
start() {
    rm -f pid
    env --default-signal setsid "${change[@]}" sh -c 'echo $$ >pid; exec sleep 600' 2>err &
    tool=$!
    wait_for test -s pid
    command=$(<pid)
    guard=$(pgrep -P "$tool" -x register-guard)
    started=("$tool" "$command")
    ! is_restored || fail "nothing was changed"
}
assert_ends_with() {
    local status=0
    wait "$tool" 2>/dev/null || status=$?
    assert_equal "the status" "$status" "$1"
    wait_for is_unlocked
    assert_restored
    started=()
}
env --default-signal true 2>/dev/null || skip_rest "env is too old to undo the ignoring of signals"
for signal in INT TERM HUP USR1; do
    start
    kill -"$signal" "$tool"
    assert_ends_with $((128 + $(kill -l "$signal")))
    assert_lacks err .
done
for signal in KILL ALRM; do
    start
    kill -"$signal" "$tool"
    assert_ends_with $((128 + $(kill -l "$signal")))
    assert_has err 'the registers have been put back'
    kill "$command"
done
start
kill -TERM "$guard"
kill -KILL -- -"$tool"
assert_ends_with 137
start
kill -KILL "$guard"
kill "$command"
assert_ends_with 143
if python3 -c 'import os; os.pidfd_open(os.getpid())' 2>/dev/null; then
    start
    kill -STOP "$tool"
    kill "$command"
    wait_for is_restored
    kill -CONT "$tool"
    assert_ends_with 143
fi

# monster's own access, to a sparse file in the place of the device.
is_root || skip_rest "only root can mount a stand-in /dev"
unshare -m true 2>/dev/null || skip_rest "cannot make a mount namespace"
if grep -q ',HWCR,' own.csv; then
    address=$((0xc0010015)) wanted=0000000002000000
elif grep -q ',IA32_MISC_ENABLE,' own.csv; then
    address=$((0x1a0)) wanted=0000004000000000
else
    skip_rest "this processor has no known switch for turbo"
fi
expect_status 0 unshare -m bash -ec '
    mount -t tmpfs none /dev
    monster registers
    mkdir -p /dev/cpu/{$0,$1}
    truncate -s 4G /dev/cpu/{$0,$1}/msr
    test -f /dev/cpu/$1/msr
    show="od -An -tx8 -j $2 -N 8 /dev/cpu/$1/msr"
    monster registers -C $1 --set turbo-disable=1 -- $show >values
    $show >>values
    monster registers -C $1 --set turbo-disable=1 -- grep Cpus_allowed: /proc/self/status >affinity
    ' "$first" "$own" "$address"
assert_has out 'there is no /dev/cpu/N/msr; run `sudo modprobe msr`'
assert_equal "the device's bytes" "$(xargs <values)" "$wanted 0000000000000000"
assert_equal "the command's CPUs" "$(<affinity)" "$(grep Cpus_allowed: /proc/self/status)"
