/* Uses the heap and signals correctly, and asserts what the C library promises. With a number, it
 * only allocates and frees that many small blocks. */
#undef NDEBUG
#include <assert.h>
#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    SLOTS = 1024,
    THREADS = 3,
    MIB = 1 << 20,
};

void *__libc_malloc(size_t size);
void __libc_free(void *block);

/* NOLINTBEGIN(clang-analyzer-*,bugprone-assert-side-effect,bugprone-suspicious-realloc-usage) */
static volatile size_t huge = SIZE_MAX, odd_alignment = 24;
static void *early;
static char *_Atomic slots[SLOTS];

static void allocate_early(void)
{
    early = malloc(10);
}

static void (*preinit)(void) __attribute__((used, section(".preinit_array"))) = allocate_early;

static void use_whole(void *block, size_t size, size_t alignment)
{
    assert(block && (uintptr_t)block % alignment == 0 && malloc_usable_size(block) >= size);
    memset(block, 1, malloc_usable_size(block));
    char *const moved = realloc(block, size + 100);
    assert(moved && (!size || (moved[0] == 1 && moved[size - 1] == 1)));
    free(moved);
}

static void use_sizes_and_alignments(void)
{
    const size_t page = (size_t)getpagesize();

    for (size_t size = 0; size < (size_t)10 * MIB; size += 1 + size / 2) {
        use_whole(malloc(size), size, 16);
        char *const zeros = calloc(size, 1);
        assert(!size || (!zeros[0] && memcmp(zeros, zeros + 1, size - 1) == 0));
        use_whole(zeros, size, 16);
    }
    for (size_t alignment = 8; alignment <= MIB; alignment *= 2) {
        void *block = NULL;
        assert(posix_memalign(&block, alignment, 100) == 0);
        use_whole(block, 100, alignment);
        use_whole(memalign(alignment, 1), 1, alignment);
        use_whole(aligned_alloc(alignment, alignment), alignment, alignment);
    }
    use_whole(memalign(odd_alignment, 5), 5, 32);
    use_whole(valloc(5), 5, page);
    use_whole(pvalloc(5), page, page);
    use_whole(__libc_malloc(5), 5, 16);
    use_whole(early, 10, 16);
    __libc_free(strdup("a"));
}

/* glibc maps so large a block apart and unmaps it untouched, until it has freed a larger one. */
static void free_with_protected_page(void)
{
    void *const stack = valloc(MIB);

    assert(mprotect(stack, (size_t)getpagesize(), PROT_NONE) == 0);
    free(stack);
}

static void ask_too_much(void)
{
    char *const kept = strdup("kept");
    void *block = NULL;

    for (size_t less = 0; less < 100; less++) {
        errno = 0;
        assert(!malloc(huge - less) && errno == ENOMEM);
        assert(!realloc(kept, huge - less) && !calloc(1, huge - less));
        assert(posix_memalign(&block, 64, huge - less) == ENOMEM && !block);
    }
    assert(!calloc(huge / 2 + 2, 2) && !reallocarray(kept, huge / 2 + 2, 2) && !pvalloc(huge));
    assert(posix_memalign(&block, odd_alignment, 1) == EINVAL);
    assert(strcmp(kept, "kept") == 0 && malloc_usable_size(NULL) == 0);
    assert(!realloc(kept, huge - huge));
}

/* Copying at each step would take minutes. */
static void grow_in_small_steps(void)
{
    char *block = NULL;

    for (size_t size = 1; size < (size_t)3 * MIB; size += 8) {
        block = realloc(block, size);
        block[size - 1] = (char)size;
        assert(size == 1 || block[size - 9] == (char)(size - 8));
    }
    free(block);
}

static void free_much(void)
{
    struct rusage usage;

    for (int i = 0; i < 400; i++)
        free(memset(malloc(MIB), 1, MIB));
    free(calloc(1024, MIB));
    assert(getrusage(RUSAGE_SELF, &usage) == 0 && usage.ru_maxrss < 200L * 1024);
}

/* Threads free each other's blocks. */
static void *trade(void *count)
{
    uint64_t random = (uintptr_t)&random;

    for (uintptr_t i = 0; i < (uintptr_t)count; i++) {
        random = random * 6364136223846793005U + 1442695040888963407U;
        const size_t size = 1 + (random >> 56);
        free(atomic_exchange(&slots[(random >> 32) % SLOTS], memset(malloc(size), 2, size)));
    }
    return NULL;
}

static int status_of(pid_t child)
{
    int status = 0;

    assert(waitpid(child, &status, 0) == child);
    return status;
}

static void fork_among_threads(void)
{
    pthread_t threads[THREADS];

    for (int i = 0; i < THREADS; i++)
        assert(pthread_create(&threads[i], NULL, trade, (void *)200000) == 0);
    for (int i = 0; i < 3; i++) {
        const pid_t child = fork();
        if (!child)
            _exit(trade((void *)1000) != NULL);
        assert(status_of(child) == 0);
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    /* This one still runs at the exit. */
    assert(pthread_create(threads, NULL, trade, (void *)UINTPTR_MAX) == 0);
}

static void see_default_actions(void)
{
    struct sigaction action;
    sigset_t only_term, none;

    assert(sigaction(SIGSEGV, NULL, &action) == 0 && action.sa_handler == SIG_DFL);
    assert(signal(SIGTERM, SIG_DFL) != SIG_ERR && signal(SIGTERM, SIG_DFL) == SIG_DFL);
    sigemptyset(&none);
    sigemptyset(&only_term);
    sigaddset(&only_term, SIGTERM);
    const pid_t child = fork();
    if (!child) {
        sigprocmask(SIG_BLOCK, &only_term, NULL);
        raise(SIGTERM);
        sigsuspend(&none);
        _exit(0);
    }
    assert(status_of(child) == SIGTERM);
}

int main(int count, char **words)
{
    if (count > 1)
        return trade((void *)strtoul(words[1], NULL, 10)) != NULL;
    free_with_protected_page();
    see_default_actions();
    ask_too_much();
    fork_among_threads();
    use_sizes_and_alignments();
    grow_in_small_steps();
    free_much();
    return 0;
}
/* NOLINTEND(clang-analyzer-*,bugprone-assert-side-effect,bugprone-suspicious-realloc-usage) */
