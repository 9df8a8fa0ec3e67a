#!/usr/bin/env bash
# Under the preset heap-check a correct program does what it does alone, and has no errors.
. "$SRCDIR/tests/support/trace.sh"
ulimit -c 0

expect_clean() {
    trace heap-check 0 -- "$@"
    assert_has err '^No heap errors were found\.$'
}
heap_uses
expect_clean heap_uses
expect_clean sh -c 'ls / | sort | head -1; env true'
for mode in switch fiber signal jump exit fork cancel close limits; do
    trace heap-check 0 -- rough_host $mode
    assert_has err '^0 errors'
done
for mode in strict sandbox; do
    trace heap-check 0 -- rough_host $mode
    assert_has err 'ran untraced once it had a seccomp filter'
done

cat >app.cc <<'END'
#include <cstdint>
#include <new>
#include <string>
struct alignas(128) wide { char bytes[130]; };
char *volatile kept;
extern "C" void with_new() { kept = new char[10]; }
int main(int count, char **)
{
    wide *one = new wide, *many = new (std::nothrow) wide[3];
    bool bad = (std::uintptr_t(one) | std::uintptr_t(many)) % 128;
    delete one;
    delete[] many;
    delete new std::string(100, 'x');
    try { kept = new char[std::size_t(count) << 60]; bad = true; } catch (std::bad_alloc &) {}
    with_new();
    kept[8 + count] = 0;
    delete[] kept;
    return bad;
}
END
$CXX -std=c++17 app.cc -o app
expect_clean ./app
trace heap-check 0 -- ./app overrun
assert_equal "overruns of new" "$(weigh errors ';main;with_new;\\[found\\];.*;main;$')" 1

for library in libjemalloc.so.2 libtcmalloc_minimal.so.4; do
    if $CXX -std=c++17 app.cc -o other -Wl,--no-as-needed "-l:$library"; then
        trace heap-check 0 -- ./other
        assert_has err "other was not checked, because it allocates through $library"
        assert_has err 'No heap errors were found in what was checked'
    else
        skip_part "$library is not installed"
    fi
done

# One that wraps the C library's allocator through its other names.
cat >wrapper.c <<'END'
#include <stddef.h>
void *__libc_malloc(size_t), __libc_free(void *);
void *malloc(size_t size) { return __libc_malloc(size); }
void free(void *block) { __libc_free(block); }
END
$CC -shared -fPIC wrapper.c -o wrapper.so
LD_PRELOAD=$PWD/wrapper.so trace heap-check 0 -- ./app
assert_has err 'app was not checked, because it allocates through wrapper.so'
$CC -c wrapper.c
$CXX -std=c++17 app.cc wrapper.o -o wrapping
trace heap-check 0 -- ./wrapping overrun
assert_has err '^overrun at offset 10'
assert_has err 'wrapping has an allocator of its own'

# A library that looks in the C library first, opened before the preloaded one's constructor.
cat >deep.c <<'END'
#include <stdlib.h>
void *swap(void *given) { free(given); return malloc(5); }
END
cat >early.c <<'END'
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdlib.h>
__attribute__((constructor)) static void start(void)
{
    free(((void *(*)(void *))dlsym(dlopen("./deep.so", RTLD_NOW | RTLD_DEEPBIND), "swap"))(malloc(5)));
}
END
echo 'int main(void) { return 0; }' >empty.c
$CC -shared -fPIC deep.c -o deep.so
$CC -shared -fPIC early.c -o early.so -ldl
$CC empty.c -o early -Wl,--no-as-needed "$PWD/early.so"
expect_clean ./early

if gcc -fsanitize=address empty.c -o sanitized && ./sanitized; then
    trace heap-check 0 -- ./sanitized
    assert_has err 'sanitized was not checked, because it allocates through libasan'
else
    skip_part "AddressSanitizer does not work here"
fi
if have musl-gcc; then
    echo 'int main(void) { __builtin_exit(!__builtin_strdup(__builtin_calloc(1, 1))); }' >musl.c
    musl-gcc musl.c -o musl
    trace heap-check 0 -- env ./musl
    assert_has err 'musl ran untraced'
else
    skip_part "musl-gcc is not installed"
fi

# The program outlives shikari.
mkfifo go
# shellcheck disable=SC2016 # the inner shell expands it
shikari record --preset heap-check -- bash -c 'echo >started; read -r <go; x=$(seq 9999); echo ${#x} >length' &
recorder=$!
wait_for test -s started
kill -KILL "$recorder"
status=0
wait "$recorder" || status=$?
assert_equal "status of shikari" $status 137
echo >go
wait_for test -s length
assert_equal "the program's result" "$(<length)" 48887
