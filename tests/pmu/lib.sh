# shellcheck shell=sh
# Sourced by the tests that need a PMU:  . "$SRCDIR/tests/pmu/lib.sh"
# They run under busybox in the emulated guest (root, paranoid 2, CPI exactly 2), and natively on a
# machine with a PMU. The script runs in an empty folder with the tools and workloads on its PATH.
set -eu

fail() { echo "FAIL: $*" >&2; exit 1; }
skip() { echo "SKIP: $*" >&2; exit 77; }
# skip_rest REASON: the script passes on what it has checked so far.
skip_rest() { echo "SKIP: $*" >&2; exit 0; }

is_emulated() { [ -n "${EMULATED_PMU-}" ]; }
need_emulator() { is_emulated || skip "only the emulated PMU gives these exact counts"; }
is_root() { [ "$(id -u)" = 0 ]; }
need_root() { is_root || skip "needs root"; }

# Lets a thread read its own counters in user space. A real machine's settings are left alone.
# Before Linux 5.17 arm64 has none, and the test ends here.
allow_user_reads() {
    is_emulated || return 0
    [ -e /proc/sys/kernel/perf_user_access ] || skip_rest "this kernel has no user-space reads"
    echo 1 >/proc/sys/kernel/perf_user_access
}

# assert_has FILE PATTERN
assert_has() { grep -Eq -- "$2" "$1" || fail "no '$2' in $1: $(head -c 2000 "$1")"; }
# assert_between WHAT ACTUAL LOW HIGH: prints the figure too.
assert_between() {
    echo "  $1: $2"
    awk -v x="$2" -v low="$3" -v high="$4" 'BEGIN { exit !(x == x + 0 && x >= low && x <= high) }' ||
        fail "$1 is '$2', not from $3 to $4"
}
# csv_column FILE NAME: a line a row, for a file with no quoted commas.
csv_column() {
    awk -F, -v name="$2" 'NR == 1 { for (i = 1; i <= NF; i++) if ($i == name) at = i; next }
        at { print $at } END { if (!at) print "no column " name }' "$1"
}

has_pmu() {
    for pmu in /sys/bus/event_source/devices/*; do
        case ${pmu##*/} in cpu | cpu_core | armv[89]* | apple_*_pmu) return 0 ;; esac
    done
    return 1
}

has_pmu || skip "this machine has no PMU; make check-pmu runs this test on an emulated one"
is_root || [ "$(cat /proc/sys/kernel/perf_event_paranoid)" -le 2 ] ||
    skip "perf_event_paranoid refuses this user every event"

TMP=$(mktemp -d)
chmod 755 "$TMP"
trap 'cd / && rm -rf "$TMP"' EXIT
cd "$TMP"
export WORKLOADS="$BUILDDIR/tests/workloads"
export PATH="$BUILDDIR/monster:$BUILDDIR/shikari:$WORKLOADS:$PATH" XDG_CONFIG_HOME="$TMP/config"
