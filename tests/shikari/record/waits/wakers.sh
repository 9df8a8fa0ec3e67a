#!/bin/bash
# shikari record --preset waits: --by waker, and the weight woken.
# shellcheck source=tests/support/record.sh
. "$SRCDIR/tests/support/record.sh"
need_root
need_mount_namespace

unshare -m sh -c 'mount -t tmpfs none /sys/kernel/tracing && { umount -l /sys/kernel/debug; exec "$@"; }' sh \
    shikari record -q --preset waits -- sleep 0.01 2>err
shikari report --by waker >out
assert_has out 'No wait has a waker: .*mount -t tracefs'

has_tracefs || skip_rest "cannot mount tracefs"
if ! has_traceevent; then
    with_tracefs shikari record --preset waits -- sleep 0.01 2>err
    assert_has err 'No wait has a waker: .*libtraceevent-dev'
    skip_rest "shikari is built without libtraceevent"
fi
record() { with_tracefs shikari record -q --preset waits "$@"; }

# This wait is stored in two pieces, of which the first cannot know its waker yet.
record -- contended pipe 1200
assert_equal "the reader's waker" "$(values_of waker --keep consume)" "produce in contended"
blocked=$(weigh ';consume;' time)
assert_between "its wait" "$blocked" 1200e6 1e12
assert_equal "the same by the waker's stack" \
    "$(weigh ';consume;.*;\[woken by\];.*;main;.*;produce;.*write' woken)" "$blocked"
assert_equal "samples with a waker's stack" "$(weigh 'woken by' samples)" 0
shikari merge shikari.data shikari.data -o merged.data
assert_equal "merged" "$(weigh . time -i merged.data --where 'waker=produce *')" $((2 * blocked))

# The timer interrupts a thread of the target, which keeps their one CPU busy.
cpu=$(awk '/^Cpus_allowed_list/ { print $2 + 0 }' /proc/self/status)
record -- taskset -c "$cpu" sh -c 'sampled busy 60 >/dev/null & contended pipe 20; wait'
assert_equal "the waker of a sleep" "$(values_of waker --keep nap)" "[timer]"

# Before Linux 6.5, a busy machine leaves the delivery to a thread of the kernel.
if [[ $(printf '6.5\n%s\n' "$(uname -r)" | sort -V | sed -n 1p) == 6.5 ]]; then
    record -- contended loopback 10
    assert_equal "the waker of a local socket" "$(values_of waker --keep consume)" \
        "produce in contended"
fi

mkfifo fifo
exec 3<>fifo
record -- sh -c 'echo $$ >reader; read -r line' <&3 &
is_reading() { [[ -s reader && $(cut -d' ' -f3 "/proc/$(<reader)/stat") == S ]]; }
wait_for is_reading
echo >&3
wait $!
values_of waker >wakers
assert_has wakers "^$(</proc/$$/comm) \\(pid $$\\)$"

with_tracefs unshare -pf --mount-proc shikari record -q --preset waits -- contended pipe 10
assert_equal "the waker in a PID namespace" "$(values_of waker --keep consume)" "produce in contended"

with_tracefs shikari record -q --preset wall -- contended pipe 10
expect_status 125 shikari report --by waker
