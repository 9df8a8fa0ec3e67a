# shellcheck shell=bash
# Sourced by every command-line test and benchmark:  . "$SRCDIR/tests/support/lib.sh"
# The script then runs in an empty folder that is removed at exit, with monster, shikari and the
# workloads on its PATH, and stops at the first command that fails. A failure inside $(...) or <(...)
# cannot stop it, but fails it at the end. Bash ignores a failure before && or after !, so put each
# command that must succeed on its own.
set -Eeuo pipefail
shopt -s extglob inherit_errexit

: "${SRCDIR:?run this through make}" "${BUILDDIR:?run this through make}"
TMP=$(mktemp -d "${TMPDIR:-/tmp}/libhpc-test.XXXXXX")
chmod 755 "$TMP"
cd "$TMP"
# make -j gives most jobs a broken pipe as input, which perf would take for a recording.
exec </dev/null
export WORKLOADS=$BUILDDIR/tests/workloads
export PATH=$BUILDDIR/monster:$BUILDDIR/shikari:$WORKLOADS:$PATH
export LC_ALL=C.UTF-8 XDG_CONFIG_HOME=$TMP/config
unset HPC_EVENTS HPC_OUTPUT HPC_SIMULATE HPC_MODEL NO_COLOR DEBUGINFOD_URLS SUDO_UID SUDO_GID DISPLAY
# A cached object could name the folder of an earlier run in its debug information.
export CCACHE_DISABLE=1

started=()
clean_up() {
    local status=$?
    if ((${#started[@]})); then { kill -KILL "${started[@]}"; wait "${started[@]}"; } 2>/dev/null || true; fi
    if [[ -s $TMP/.failures ]]; then
        cat "$TMP/.failures" >&2
        ((status != 0 && status != 77)) || status=1
    fi
    cd / && rm -rf "$TMP"
    exit "$status"
}
trap clean_up EXIT

# Failures go through a file, which a subshell or a redirection cannot lose.
note_failure() { echo "FAIL: $*" >>"$TMP/.failures"; }
trap 'note_failure "${BASH_SOURCE[0]##*/}:$LINENO: status $? from: $BASH_COMMAND"' ERR

# end_at_exit PID...: processes that the test started in the background.
end_at_exit() { started+=("$@"); }

fail() { note_failure "$*"; exit 1; }
skip() { echo "SKIP: $*" >&2; exit 77; }
# skip_part REASON: the rest of the script still runs.
skip_part() { echo "SKIP: $*" >&2; }
# skip_rest REASON: the script passes on what it has checked so far.
skip_rest() { skip_part "$@"; exit 0; }

have() { command -v "$1" >/dev/null; }
need() { for program; do have "$program" || skip "$program is not installed"; done; }

is_root() { ((EUID == 0)); }
need_root() { is_root || skip "needs root"; }
paranoid() { cat /proc/sys/kernel/perf_event_paranoid; }
# Debian's and Ubuntu's kernels refuse an ordinary user every event.
need_perf() { is_root || (($(paranoid) <= 2)) || skip "perf_event_paranoid is $(paranoid)"; }
need_mount_namespace() { unshare -m true 2>/dev/null || skip "cannot make a mount namespace"; }
has_pmu() { compgen -G '/sys/bus/event_source/devices/@(cpu|cpu_core|armv[89]*|apple_*_pmu)' >/dev/null; }
# has_breakpoints EVENT: only elsewhere than on x86-64 may a kernel that offers them refuse one.
has_breakpoints() {
    [[ -d /sys/bus/event_source/devices/breakpoint ]] || return 1
    [[ $(uname -m) == x86_64 ]] || works_or_refuses monster -e "$1" -- true
}
has_simulator() { grep -q 'define HAVE_SIMULATOR' "$BUILDDIR/config.h"; }
is_sanitized() { [[ -n ${SANITIZE-} ]]; }

# as_user COMMAND...: without privilege, in the folder "$TMP/user". Root runs it as nobody, who may
# not be able to reach the build, so name the programs that it needs to lend_to_user first.
as_user() {
    lend_to_user
    local drop=()
    if is_root; then drop=(setpriv --reuid="${USER_ID:-65534}" --regid=65534 --clear-groups); fi
    (cd "$TMP/user" && PATH=$TMP/user/bin:$PATH HOME=$TMP/user exec "${drop[@]}" "$@")
}
# shellcheck disable=SC2120
lend_to_user() {
    mkdir -p "$TMP/user/bin"
    chmod 777 "$TMP/user"
    chmod 755 "$TMP/user/bin"
    for program; do install -m 755 "$(command -v "$program")" "$TMP/user/bin/"; done
}

# expect_status STATUS COMMAND...: leaves the output in the files out and err.
expect_status() {
    local wanted=$1 status=0
    shift
    "$@" >out 2>err || status=$?
    ((status == wanted)) || fail "'$*' exited $status, not $wanted: $(head -c 2000 err)"
}
# works_or_refuses COMMAND...: false if the tool refuses. Any other failure fails the test.
works_or_refuses() {
    "$@" >out 2>err && return
    (($? == 125)) || fail "'$*' neither worked nor refused: $(head -c 2000 err)"
    return 1
}
# matches ARGUMENT...: grep, where finding nothing is no failure but an error is.
matches() { grep "$@" || (($? == 1)) || fail "grep $* failed"; }

# assert_has FILE PATTERN, assert_lacks FILE PATTERN: extended regular expressions.
assert_has() { grep -aEq -- "$2" "$1" || fail "no '$2' in $1: $(head -c 2000 "$1")"; }
assert_lacks() {
    local count
    count=$(matches -acE -- "$2" "$1")
    ((count == 0)) || fail "'$2' is in $1: $(grep -aE -m 5 -- "$2" "$1")"
}
# assert_equal WHAT ACTUAL EXPECTED
assert_equal() { [[ $2 == "$3" ]] || fail "$1 is '$2', not '$3'"; }
# assert_between WHAT ACTUAL LOW HIGH
assert_between() {
    awk -v x="$2" -v low="$3" -v high="$4" 'BEGIN {
        exit !(x == x + 0 && low == low + 0 && high == high + 0 && x >= low && x <= high) }' ||
        fail "$1 is '$2', not from $3 to $4"
}

# timed COMMAND...: sets $elapsed_ns and $elapsed_ms, which bound any time that the command measures,
# however loaded the machine is.
timed() {
    local began
    began=$(date +%s%N)
    "$@"
    elapsed_ns=$(($(date +%s%N) - began))
    # shellcheck disable=SC2034
    elapsed_ms=$((elapsed_ns / 1000000 + 1))
}

# wait_for CONDITION...: until it holds. It is not for a second try of the command under test.
wait_for() {
    local deadline=$((SECONDS + 120))
    until "$@"; do
        ((SECONDS < deadline)) || fail "gave up waiting for: $*"
        sleep 0.02
    done
}

# csv_column FILE NAME: a line a row. csv_sum FILE NAME: their sum.
csv_column() {
    python3 -S -c 'import csv, sys
rows = csv.DictReader(open(sys.argv[1], newline=""))
if sys.argv[2] not in (rows.fieldnames or ()): sys.exit(f"{sys.argv[1]} has no column {sys.argv[2]}")
for row in rows: print(row[sys.argv[2]])' "$1" "$2"
}
csv_sum() { csv_column "$1" "$2" | awk '{ sum += $1 } END { printf "%.15g\n", sum }'; }
