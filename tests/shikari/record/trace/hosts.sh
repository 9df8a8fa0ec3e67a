#!/usr/bin/env bash
# A traced program does what it does alone, whatever that is, and what goes unseen is said.
. "$SRCDIR/tests/support/trace.sh"

cat >plugin.c <<'END'
#include <stdlib.h>
#include <unistd.h>
void *volatile block;
void use(void) { block = malloc(100); free(block); access("/", F_OK); }
void release(void *given) { free(given); }
END
$CC -shared -fPIC -finstrument-functions plugin.c -o plugin.so

for pair in allocations=allocations files=calls; do
    preset=${pair%=*} weight=${pair#*=}
    # expect MODE PATTERN COUNT
    expect() {
        trace "$preset" 0 -- rough_host "$1"
        assert_equal "$weight of $2 in the mode $1" "$(weigh "$weight" "$2")" "$3"
    }
    expect switch ';coroutine;work;' 1
    expect crash ';coroutine;work;' 1
    expect fiber ';in_fiber;work;' 1
    assert_equal "cut stacks in a fiber" "$(weigh "$weight" truncated)" 0
    expect signal '^;_start;.*;main;take_signal;.*;in_handler;realigned;work;' 1
    expect jump ';afterwards;work;' 1000
    expect exit ';work;' 30
    expect fork ';work;' 60
    expect cancel ';afterwards;work;' 1000
    expect close ';work_in_thread;work;' 1
    expect limits ';work_in_thread;work;' 1
    expect orphan ';outlive_main;use;' 1
    expect strict ';work;' 1
    expect sandbox ';work;' 1
    assert_has err 'rough_host and its children ran untraced once it had a seccomp filter'
    [[ $preset == files ]] || assert_equal "leaks in a sandbox" "$(weigh leaked-bytes .)" 0
done

if rough_host threads; then
    trace allocations 0 -- rough_host threads
    assert_weights work allocations=4200
    # This limit leaves room for a few dozen threads.
    (ulimit -f 40000 && trace allocations 0 -- rough_host threads)
    assert_has err 'events are missing'
    assert_equal "leaks among threads that went unseen" "$(weigh leaked-bytes .)" 0
else
    skip_part "4,200 threads are not allowed"
fi

cat >deep.c <<'END'
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdlib.h>
int main(void)
{
    void *plugin = dlopen("./plugin.so", RTLD_LAZY | RTLD_DEEPBIND);
    ((void (*)(void))dlsym(plugin, "use"))();
    ((void (*)(void *))dlsym(plugin, "release"))(malloc(5000));
    return 0;
}
END
$CC deep.c -o deep -ldl
trace allocations 0 -- ./deep
assert_weights use bytes=100
assert_equal "bytes that a deeply bound library left" "$(weigh live-bytes ';main;$')" 0
for preset in files calls; do
    trace $preset 0 -- ./deep
    assert_weights use calls=1
done

# The plug-in is found only through the caller's RUNPATH, and holds the only pointer to a block.
cat >apart.c <<'END'
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdlib.h>
int main(int count, char **arguments)
{
    void *plugin = dlmopen(count > 1 ? LM_ID_BASE : LM_ID_NEWLM, "plugin.so", RTLD_NOW);
    void **(*allocate)(size_t) = plugin ? dlsym(plugin, "malloc") : NULL;
    static void **volatile holder;
    if (allocate)
        *(holder = allocate(8)) = malloc(5000);
    return !allocate;
}
END
$CC -finstrument-functions apart.c -o apart -ldl -Wl,--enable-new-dtags,-rpath,"$PWD"
for preset in files calls allocations; do
    trace $preset 0 -- ./apart base
    assert_lacks err dlmopen
    trace $preset 0 -- ./apart
    assert_has err 'apart asked dlmopen for plugin.so in a separate namespace'
done
assert_equal "leaks of blocks that another namespace holds" "$(weigh leaked-bytes ';main;$')" 0

cat >bare.c <<'END'
#include <stdlib.h>
void *volatile block;
void inner(void) { block = malloc(1); }
void outer(void) { inner(); }
int main(void) { outer(); return 0; }
END
$CC -O0 -fno-asynchronous-unwind-tables -fno-unwind-tables bare.c -o bare
trace allocations 0 -- ./bare
assert_equal "whole stacks by frame pointers" "$(weigh allocations '^;_start;.*;main;outer;inner;$')" 1

# expect_untraced NOTE COMMAND...: the command, which prints "hello", is started by a traced shell.
expect_untraced() {
    for preset in allocations files calls; do
        trace $preset 0 -- sh -c 'probed_calls 1 && "$@"' sh "${@:2}"
        assert_has out '^hello$'
        assert_has err "$1"
    done
}
cat >hello.c <<'END'
#include <stdio.h>
#include <stdlib.h>
int main(void) { free(malloc(1)); fclose(fopen("/dev/null", "r")); exit(puts("hello") < 0); }
END
$CC hello.c -o hello
cat >start.c <<'END'
#define _GNU_SOURCE
#include <fcntl.h>
#include <spawn.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>
int main(int count, char **words)
{
    int fd = open(words[2], O_RDONLY | O_CLOEXEC), folder = open(".", O_PATH | O_CLOEXEC), child;
    if (!strcmp(words[1], "memfd")) {
        int copy = syscall(SYS_memfd_create, words[2], 1 /* MFD_CLOEXEC */);
        sendfile(copy, fd, NULL, 1 << 30);
        fexecve(copy, words + 2, environ);
    }
    if (!strcmp(words[1], "fexecve"))
        fexecve(fd, words + 2, environ);
    if (!strcmp(words[1], "spawn") && !posix_spawn(&child, words[2], 0, 0, words + 2, environ))
        return wait(NULL) < 0;
#if __GLIBC_PREREQ(2, 34)
    if (!strcmp(words[1], "execveat"))
        execveat(folder, words[2], words + 2, environ, 0);
#endif
    return syscall(SYS_execveat, folder, words[2], words + 2, environ, 0);
}
END
$CC start.c -o start
# expect_named PROGRAM REASON: however it is started.
expect_named() {
    for way in fexecve execveat syscall spawn memfd; do
        trace files 0 -- ./start $way "$1"
        assert_has out '^hello$'
        assert_has err "($PWD/$1|/memfd:$1 \(deleted\)) $2"
        assert_lacks err 'ld\.so'
    done
}
trace files 0 -- ./start fexecve hello
assert_lacks err untraced
cp hello set-uid
chmod u+s set-uid
trace files 0 -- ./start fexecve set-uid
assert_has err '/set-uid ran untraced, because it is set-uid'

# It needs only the loader of a 32-bit C library.
cat >narrow.c <<'END'
void _start(void)
{
    __asm__ volatile("int $0x80" : : "a"(4), "b"(1), "c"("hello\n"), "d"(6)); /* write */
    __asm__ volatile("int $0x80" : : "a"(1), "b"(0));                         /* exit */
}
END
if $CC -m32 -nostdlib -fPIE -pie narrow.c -o narrow && ./narrow; then
    expect_named narrow 'and its children ran untraced, because it is a 32-bit program'
    expect_untraced '/narrow and its children ran untraced' env PATH="/missing:$PWD" narrow
    assert_lacks err 'ld\.so'
    LD_PRELOAD=$PWD/plugin.so trace files 0 -- env ./narrow
    assert_has err 'ld\.so.*plugin\.so'
    assert_lacks err 'ld\.so.*shikari-files'
else
    skip_part "32-bit programs do not run here"
fi
expect_untraced '/hello ran untraced, because it was started without LD_PRELOAD' env -i ./hello
expect_untraced '/hello ran untraced' env LD_PRELOAD="$PWD/plugin.so" ./hello
if $CC -static hello.c -o static; then
    expect_untraced '/static ran untraced, because it is statically linked' ./static
    expect_named static 'ran untraced, because it is statically linked'
else
    skip_part "there is no static C library"
fi
if have musl-gcc; then
    musl-gcc hello.c -o musl
    expect_untraced '/musl ran untraced, because it is linked with musl' env PATH="$PWD" musl
    expect_named musl 'ran untraced, because it is linked with musl'
    trace files 125 -- ./musl
    assert_has err 'is linked with musl'
else
    skip_part "musl-gcc is not installed"
fi
trace files 0 -- sh -c './hello; ./missing; env ./hello'
assert_lacks err untraced

# The search passes over terabytes of shadow memory, or this would take minutes.
# It takes gcc, whose sanitizer is a shared library; clang's is part of the program.
if gcc -fsanitize=address bare.c -o sanitized && ./sanitized; then
    trace allocations 0 -- ./sanitized
    assert_weights inner live-bytes=1 leaked-bytes=0
else
    skip_part "AddressSanitizer does not work here"
fi
