# shellcheck shell=bash disable=SC2119
# An ordinary user gets names and stacks for code that no path leads to any more.
. "$SRCDIR/tests/support/stacks.sh"
(($(paranoid) <= 2)) || skip "perf_event_paranoid is $(paranoid)"
lend_to_user shikari
cd user
$CC -D_GNU_SOURCE -O1 -g -pthread "$SRCDIR/tests/fixtures/code/loader.c" -ldl -o loader
$CC -D_GNU_SOURCE -O1 -g -shared -fPIC -Wl,--build-id -DLIBRARY "$SRCDIR/tests/fixtures/code/loader.c" -o library.so
record=(shikari record -e page-faults:u -c 1 --stack-size 4096)

# start COMMAND...: as the user, until the loader waits.
start() {
    rm -f input out err shikari.data
    cp library.so plugin.so
    mkfifo input
    as_user "$@" <input >out 2>err &
    job=$!
    exec 7>input
    wait_for grep -qs waiting out
}
finish() {
    echo >&7
    exec 7>&-
    wait "$job" || fail "$(cat err)"
}

# launch HOW: the recorder has seen all mappings once it has stored a sample of work().
has_stored_work() {
    holds loader || return 1
    read_stacks || (($? == 3)) || fail "export: $(cat warnings)"
    grep -q ';work;' folded
}
launch() {
    start "${record[@]}" -- ./loader "$1" ./plugin.so
    wait_for has_stored_work
    finish
    read_stacks
}

# with_pid FILE COMMAND...: leaves the command's process ID in the file.
# shellcheck disable=SC2016
with_pid=(sh -c 'echo $$ >"$0" && exec "$@"')
is_recording() { [[ -s recorder.pid ]] && monster ctl --pid "$(<recorder.pid)" start 2>/dev/null; }
attach() {
    start "${with_pid[@]}" loader.pid ./loader "$1" ./plugin.so
    if [[ $1 == orphaned ]]; then wait_for grep -q 'State:.*Z' "/proc/$(<loader.pid)/status"; fi
    rm -f recorder.pid
    as_user "${with_pid[@]}" recorder.pid "${record[@]}" -p "$(<loader.pid)" 2>record.err 7>&- &
    local recorder=$!
    wait_for is_recording
    finish
    wait "$recorder" || fail "record: $(cat record.err)"
    read_stacks
}

named="_start;([^;]+;)*main;work;library_fill"
for how in memfd copied; do
    launch $how
    assert_stack "$named" 30
    assert_lacks warnings "plugin|JIT"
done

# What takes the place of an unloaded library does not get its names.
launch replaced
assert_lacks folded "library_fill"
assert_has folded "\[jit\] 3[0-2]$"

attach copied
assert_stack "$named" 30
attach orphaned
assert_stack "[^[;][^;]*;[^;]+;work;library_fill" 30

if [[ $(cat /proc/sys/kernel/yama/ptrace_scope 2>/dev/null || true) == [123] ]]; then
    skip_rest "Yama keeps the memory of other processes from this user"
fi
launch closed-memfd
assert_stack "$named" 30
attach deleted
assert_stack "$named" 30
assert_has warnings "plugin.so has no source lines and only its exported names"
read_stacks --debug-dir .
assert_lacks warnings "plugin.so"
