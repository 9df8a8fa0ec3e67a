#!/usr/bin/env bash
# The preset files, and what all preloaded presets share.
. "$SRCDIR/tests/support/trace.sh"

file_calls >alone
timed trace files 0 -- file_calls
assert_equal "the program's first descriptor" "$(cat out)" "$(cat alone)"
assert_weights write_blocks calls=12 bytes=10000
assert_weights read_blocks calls=6 bytes=10000
assert_weights use_stream calls=5 bytes=15
assert_weights miss calls=2 bytes=0
assert_between "time in calls" "$(weigh time .)" 1000 "$elapsed_ns"

shikari report --by path --weight calls --format csv >paths.csv
assert_has paths.csv "^18,.*$(pwd -P)/plain"
assert_has paths.csv 'odd, ""name""'
shikari report --view log >listing
assert_has listing 'open.*/missing.*ENOENT'
assert_lacks listing $'\033'

trace files 3 -- sh -c 'echo one; LC_ALL=C cat plain >/dev/null; exit 3'
# It reads and writes them, or copies them in one call.
assert_between "bytes that a child moved" "$(weigh bytes . --process cat)" 10000 20000

echo 'int main(void) { return 0; }' >plain.c
$CC plain.c -o set-uid
chmod u+s set-uid
trace files 125 -- ./set-uid
assert_has err 'is set-uid'
if $CC -static plain.c -o static; then
    printf '#!%s\n' "$PWD/static" >script
    chmod +x script
    for preset in allocations files calls; do
        trace $preset 125 -- ./script
        assert_has err 'static is statically linked'
    done
else
    skip_part "there is no static C library"
fi
cat >piped.c <<'END'
#include <stdio.h>
int main(void) { return getc(popen("echo hello", "r")) != 'h'; }
END
$CC piped.c -o piped
trace files 0 -- ./piped
assert_equal "bytes read from popen" "$(weigh bytes . --process piped --where call=read)" 6

cat >async.c <<'END'
#include <aio.h>
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>
static char data[5000];
static struct aiocb one = {.aio_buf = data, .aio_nbytes = 5000}, two, *list[] = {&one, &two};
void writes(void) { aio_write(&one); aio_suspend((const struct aiocb **)list, 1, 0); aio_return(&one); }
void syncs(void) { aio_fsync(O_SYNC, &one); while (aio_error(&one) == EINPROGRESS) usleep(100); }
void reads(void) { one.aio_lio_opcode = LIO_READ; two = one; two.aio_offset = 4000; lio_listio(LIO_WAIT, list, 2, 0); }
void forgets(void) { aio_read(&one); }
int main(void) { one.aio_fildes = open("async.out", O_RDWR | O_CREAT, 0600); writes(); syncs(); reads(); forgets(); }
END
$CC async.c -o async -lrt
trace files 0 -- ./async
assert_has err 'never asked for the results'
assert_weights writes calls=1 bytes=5000
assert_weights syncs calls=1 bytes=0
assert_weights reads calls=2 bytes=6000
assert_equal "calls with no result" "$(weigh calls ';forgets;' --where result=unknown)" 1
assert_equal "bytes of asynchronous calls" "$(weigh bytes .)" 11000

# A process with no free descriptor cannot list its own code.
cat >full.c <<'END'
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>
int main(int argc, char **argv)
{
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, 0});
    prctl(PR_SET_DUMPABLE, argc == 1);
    return write(1, "x", 1) != 1;
}
END
$CC full.c -o full
trace files 0 -- ./full
assert_weights main calls=1
lend_to_user ./full shikari
install -Dt user/bin/record/preload "$BUILDDIR/shikari/record/preload/shikari-files.so"
expect_status 0 as_user shikari record --preset files -- full undumpable
assert_has err 'may be \[unknown\]'

trace files 125 -p $$
assert_has err 'cannot attach'
trace files 127 -- no-such-program

# The program can write all of the shared memory, and yet neither stop nor crash the recorder.
mkfifo fifo
for preset in allocations heap-check files calls; do
    expect_status 0 timeout -s KILL 30 shikari record --preset $preset -- arena_noise "$PWD/fifo"
done

# A program whose recorder is killed runs on to its own end.
shikari record --preset calls -- sh -c 'touch started; probed_calls 34 >result' 2>/dev/null &
recorder=$!
wait_for test -e started
{ kill -KILL $recorder; wait $recorder; } 2>/dev/null || true
wait_for grep -qs 5702887 result
