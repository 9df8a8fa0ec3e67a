#!/bin/bash
# shikari record --jit -p on JVMs that were started without any option, and on those that refuse.
# shellcheck source=tests/support/java.sh
. "$SRCDIR/tests/support/java.sh"
need jcmd pgrep
compile_java Split

# stop_jvm: it must end well, having printed nothing more, such as its threads.
stop_jvm() {
    touch stop
    wait "$pid" || fail "the JVM exited with $?"
    rm stop
    assert_equal "the lines that the JVM printed" "$(wc -l <ready)" 2
}

# attach [SIGNAL]: records $jvm until there are enough samples with names.
attach() {
    rm -f shikari.data
    shikari record -q --jit -p "$jvm" 2>err &
    local recorder=$!
    end_at_exit "$recorder"
    wait_for weighs_at_least 100 'Split\.main.*Split\.heavy.*Split\.step' samples
    kill "-${1:-TERM}" "$recorder"
    wait "$recorder" 2>/dev/null || true
    assert_between "whole stacks" "$(whole_share -i shikari.data)" 98 100
    assert_between "named frames" "$(named_share -i shikari.data)" 98 100
    assert_lacks err 'agent'
}

has_no_log() { [[ -z $(find "/proc/$jvm/fd" -lname '*shikari-java*') ]]; }

# It is still starting at the first attach, and the second recorder dies.
java demo.Split >ready 2>/dev/null &
pid=$! jvm=$!
end_at_exit "$pid"
wait_for grep -qs libjli "/proc/$jvm/maps"
attach
cp shikari.data first.data
attach KILL
steps=$(($(weigh 'Split\.step' samples) + $(weigh 'Split\.step' samples -i first.data)))
shikari merge -o both.data first.data shikari.data 2>/dev/null || (($? == 3))
assert_equal "samples of a method after a merge" "$(weigh 'Split\.step' samples -i both.data)" "$steps"
[[ ! -e /tmp/.attach_pid$jvm ]] || fail "the file that asks for the socket was left behind"
# Any event lets the agents notice that they are alone.
jcmd "$jvm" ManagementAgent.status >/dev/null
wait_for has_no_log
stop_jvm

# SIGQUIT would end this one, but its socket is open from the start.
in_background java -Xrs demo.Split 2>/dev/null
jvm=$pid
attach
rm "/tmp/.java_pid$pid"
expect_status 0 shikari record --jit -p "$pid" -d 10ms
assert_has err "without shikari's agent.*-Xrs"
stop_jvm

for counters in + -; do
    in_background java -XX:+DisableAttachMechanism "-XX:${counters}UsePerfData" demo.Split
    expect_status 0 shikari record --jit -p "$pid" -d 10ms
    assert_has err "without shikari's agent.*DisableAttachMechanism"
    stop_jvm
done

sleep 600 &
end_at_exit $!
expect_status 125 shikari record --jit -p $!
assert_has err 'only to a JVM'
kill -0 $! || fail "a process that is no JVM was ended"

# Another user's, in a container with a /tmp of its own and without the agent's file.
is_root || skip_rest "needs root"
unshare -mpnf true 2>/dev/null || skip_rest "cannot make namespaces"
agent=$BUILDDIR/shikari/record/java/agent
jdk=$(dirname "$(realpath "$(command -v java)")")
[[ $jdk != /tmp/* ]] || skip_rest "the JDK lies in /tmp"
# shellcheck disable=SC2016
in_background unshare -mpnf --mount-proc --kill-child sh -c '
    mount -t tmpfs none "$0" && mount -t tmpfs none /tmp && cp -r demo /tmp && cd /tmp &&
    exec setpriv --reuid=65534 --regid=65534 --clear-groups java demo.Split' "$agent" 2>/dev/null
jvm=$(pgrep -P "$pid")
end_at_exit "$jvm"
attach
assert_equal "the files in its /tmp" "$(find "/proc/$jvm/root/tmp" -mindepth 1 -maxdepth 1 -printf '%f\n' |
    LC_ALL=C sort | paste -sd ' ')" \
    ".java_pid1 demo hsperfdata_$(id -nu 65534)"
touch "/proc/$jvm/root/tmp/stop"
stop_jvm
