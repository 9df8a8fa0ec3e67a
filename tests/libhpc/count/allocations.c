/* Replaces the allocator, to see calls from inside the C library too. */
#include "tests/support/counting.h"

#include <stdlib.h>

#if defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define SANITIZED
#endif
#endif

#if defined(SANITIZED) || defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__) ||         \
    !defined(__GLIBC__)

TEST(start_stop_and_read_allocate_nothing)
{
    SKIP("the allocator cannot be replaced in this build");
}

#else

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t nmemb, size_t size);
void *__libc_realloc(void *ptr, size_t size);

static _Thread_local volatile int allocations;

void *malloc(size_t size)
{
    allocations++;
    return __libc_malloc(size);
}

void *calloc(size_t nmemb, size_t size)
{
    allocations++;
    return __libc_calloc(nmemb, size);
}

void *realloc(void *ptr, size_t size)
{
    allocations++;
    return __libc_realloc(ptr, size);
}

TEST_EACH(start_stop_and_read_allocate_nothing, 4)
{
    NEED_COUNTERS();
    if (_i == 2)
        NEED_CPU_COUNTERS();
    if (_i == 3 && !keep_to_user_mode())
        SKIP("there is no user here who can count in user mode only");
    hpc_target *target =
        _i == 0 ? NULL : open_target((struct hpc_target_opts){.cpus = _i == 2 ? "all" : NULL});
    int before = allocations;
    hpc_counters *set =
        open_set("task-clock,context-switches,user-time,resident-memory,rate=page-faults/seconds",
                 (struct hpc_counters_opts){.target = target});
    ck_assert_int_gt(allocations, before);
    struct hpc_value values[5];
    before = allocations;
    bool worked = hpc_counters_start(set) == 0 && hpc_counters_read(set, values, 5) == 5 &&
                  hpc_counters_clear(set) == 0 && hpc_counters_stop(set) == 0 &&
                  hpc_counters_read(set, values, 5) == 5;
    int made = allocations - before;
    ck_assert(worked);
    ck_assert_int_eq(made, 0);
    hpc_counters_close(set);
    hpc_target_close(target);
}

#endif
