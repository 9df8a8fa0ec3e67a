#!/usr/bin/env bash
# The preset allocations, on programs that have another allocator.
. "$SRCDIR/tests/support/trace.sh"

cat >app.cc <<'END'
#include <cstdlib>
#include <new>
typedef std::size_t size;
extern "C" {
void *mallocx(size, int), *rallocx(void *, size, int), sdallocx(void *, size, int);
void *tc_malloc(size), *tc_realloc(void *, size), tc_free(void *);
void *mi_malloc(size), *mi_realloc(void *, size), mi_free(void *);
}
void *volatile kept;
extern "C" void with_new() { delete[] new char[1000]; kept = new (std::nothrow) int; }
extern "C" void too_much() { try { kept = new char[(size)kept << 16 >> 2 | 1UL << 60]; } catch (std::bad_alloc &) {} }
extern "C" void with_malloc() { free(realloc(calloc(3, 100), 5000)); }
extern "C" void with_own() { OWN; }
int main() { with_new(); THROW; with_malloc(); with_own(); }
END

# follow LIBRARY THROW CALLS: the calls allocate 10, 20 and 30 bytes, and free them all.
follow() {
    $CXX -fno-builtin -DTHROW="$2" -DOWN="$3" app.cc -o app -Wl,--no-as-needed "-l:$1" ||
        { skip_part "$1 is not installed"; return; }
    trace allocations 0 -- ./app
    assert_weights with_new allocations=2 bytes=1004 live-bytes=4 leaked-bytes=0
    assert_weights with_malloc allocations=2 bytes=5300 live-bytes=0
    assert_weights with_own allocations=3 bytes=60 live-bytes=0
    assert_has err "Some leaks may be missing, because $1"
    assert_lacks err 'not followed|of its own'
}
follow libjemalloc.so.2 'too_much()' 'free(rallocx(mallocx(10, 0), 20, 0)); sdallocx(malloc(30), 30, 0)'
follow libtcmalloc_minimal.so.4 'too_much()' 'free(tc_realloc(tc_malloc(10), 20)); tc_free(malloc(30))'
follow libmimalloc.so.2 '' 'free(mi_realloc(mi_malloc(10), 20)); mi_free(malloc(30))'

# Programs look for such names to learn which allocator they have.
cat >probing.c <<'END'
__attribute__((weak)) void sdallocx(void), tc_malloc(void), mi_free(void);
int main(void) { return sdallocx || tc_malloc || mi_free; }
END
$CC -fPIC probing.c -o probing
trace allocations 0 -- ./probing

cat >pool.c <<'END'
#include <stddef.h>
#include <string.h>
static _Alignas(16) char pool[1 << 20];
static size_t used;
void *malloc(size_t size) { return pool + (used += (size + 15) / 16 * 16) - (size + 15) / 16 * 16; }
void *calloc(size_t count, size_t size) { return malloc(count * size); }
void *realloc(void *old, size_t size) { return old ? memmove(malloc(size), old, size) : malloc(size); }
void free(void *block) { (void)block; }
void pool_free(void *block) { (void)block; }
END
cat >user.c <<'END'
#include <stdlib.h>
void pool_free(void *block);
int main(void) { for (int i = 0; i < 10; i++) pool_free(calloc(1, 100)); return 0; }
END
$CC -fno-builtin -shared -fPIC pool.c -o libpool.so
$CC user.c -o user "$PWD/libpool.so"
trace allocations 0 -- ./user
assert_weights main bytes=1000 leaked-bytes=0
assert_has err 'user uses pool_free of libpool.so, which is not followed'

$CC -fno-builtin user.c pool.c -o linked_in
trace allocations 0 -- ./linked_in
assert_has err 'linked_in has an allocator of its own'
