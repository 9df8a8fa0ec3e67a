#include "tests/simulator/cases.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    PAGE = 4096,
    ALL_ACCESS = PROT_READ | PROT_WRITE | PROT_EXEC
};

static uint8_t *map(void *address, int protection, int flags, int fd)
{
    uint8_t *const memory = mmap(address, PAGE, protection, flags, fd, 0);

    CHECK(memory != MAP_FAILED);
    return memory;
}

/* A jump to a function that returns `value`, so that a link must be undone too. */
static void write_function(uint8_t *code, int32_t value)
{
    memcpy(code, (const uint8_t[]){0xeb, 0x00, 0xb8, 0, 0, 0, 0, 0xc3}, 8);
    memcpy(code + 3, &value, sizeof value);
}

static void expect_value(const uint8_t *code, int32_t value)
{
    for (int i = 0; i < 3; i++)
        CHECK(((int32_t(*)(void))(uintptr_t)code)() == value);
}

CASE(code_is_rewritten_in_place)
{
    uint8_t *const code = map(NULL, ALL_ACCESS, MAP_PRIVATE | MAP_ANONYMOUS, -1);
    const char *const rounds = getenv("REWRITES");

    for (int32_t i = 0; i < (rounds ? atoi(rounds) : 1000); i++) {
        write_function(code, i);
        expect_value(code, i);
    }
    /* movb $7, 1(%rip); mov $0, %eax; ret: the store changes the very next instruction. */
    memcpy(code, (const uint8_t[]){0xc6, 0x05, 1, 0, 0, 0, 7, 0xb8, 0, 0, 0, 0, 0xc3}, 13);
    expect_value(code, 7);
}

CASE(code_is_rewritten_between_mprotects)
{
    uint8_t *const code = map(NULL, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1);

    for (int32_t i = 0; i < 20; i++) {
        CHECK(mprotect(code, PAGE, PROT_READ | PROT_WRITE) == 0);
        write_function(code, i);
        CHECK(mprotect(code, PAGE, PROT_READ | PROT_EXEC) == 0);
        expect_value(code, i);
    }
}

CASE(code_is_rewritten_through_another_mapping)
{
    const int fd = (int)syscall(SYS_memfd_create, "code", 0);

    CHECK(fd >= 0 && ftruncate(fd, PAGE) == 0);
    uint8_t *const writable = map(NULL, PROT_READ | PROT_WRITE, MAP_SHARED, fd);
    const uint8_t *const code = map(NULL, PROT_READ | PROT_EXEC, MAP_SHARED, fd);
    for (int32_t i = 0; i < 20; i++) {
        write_function(writable, i);
        expect_value(code, i);
    }
}

/* As dlclose and dlopen do. */
CASE(another_file_is_mapped_in_the_same_place)
{
    uint8_t *code = NULL, bytes[PAGE] = {0};

    for (int32_t i = 0; i < 6; i++) {
        FILE *const file = tmpfile();

        write_function(bytes, i);
        CHECK(file && write(fileno(file), bytes, PAGE) == PAGE);
        if (i % 2)
            CHECK(munmap(code, PAGE) == 0);
        code = map(code, PROT_READ | PROT_EXEC, MAP_PRIVATE | (code ? MAP_FIXED : 0), fileno(file));
        expect_value(code, i);
    }
}

static void *rewrite_own_code(void *argument)
{
    code_is_rewritten_in_place();
    code_is_rewritten_between_mprotects();
    return argument;
}

static void *spin_until_cancelled(void *argument)
{
    for (;;)
        pthread_testcancel();
    return argument;
}

CASE(threads_translate_and_are_cancelled)
{
    pthread_t threads[6];
    void *result;

    for (int i = 0; i < 6; i++)
        CHECK(pthread_create(&threads[i], NULL, i ? rewrite_own_code : spin_until_cancelled,
                             threads) == 0);
    for (int i = 1; i < 6; i++)
        CHECK(pthread_join(threads[i], &result) == 0 && result == threads);
    CHECK(pthread_cancel(threads[0]) == 0 && pthread_join(threads[0], &result) == 0);
    CHECK(result == PTHREAD_CANCELED);
}

static int return_five(void *shared)
{
    *(int *)shared = 1;
    return 5;
}

static void expect_status(pid_t child, int expected)
{
    int status;

    CHECK(child > 0 && waitpid(child, &status, 0) == child);
    CHECK(WIFEXITED(status) && WEXITSTATUS(status) == expected);
}

CASE(children_start_in_every_way)
{
    static _Alignas(16) char stack[1 << 16];
    char shell[] = "sh", option[] = "-c", line[] = "exit 4";
    int shared = 0;
    pid_t child = fork();

    if (child == 0)
        _exit(3);
    expect_status(child, 3);
    CHECK(posix_spawnp(&child, shell, NULL, NULL, (char *[]){shell, option, line, NULL},
                       (char *[]){NULL}) == 0);
    expect_status(child, 4);
    expect_status(clone(return_five, stack + sizeof stack, SIGCHLD, &shared), 5);
    CHECK(shared == 0);
    expect_status(clone(return_five, stack + sizeof stack, CLONE_VM | SIGCHLD, &shared), 5);
    CHECK(shared == 1);
    if ((child = vfork()) == 0) /* NOLINT(clang-analyzer-security.insecureAPI.vfork) */
        _exit(6);
    expect_status(child, 6);
}

CASE(vdso_tells_the_time)
{
    struct timespec before, kernel, after;

    CHECK(clock_gettime(CLOCK_MONOTONIC, &before) == 0);
    CHECK(syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &kernel) == 0);
    CHECK(clock_gettime(CLOCK_MONOTONIC, &after) == 0);
    CHECK(before.tv_sec * 1000000000 + before.tv_nsec <=
          kernel.tv_sec * 1000000000 + kernel.tv_nsec);
    CHECK(kernel.tv_sec * 1000000000 + kernel.tv_nsec <= after.tv_sec * 1000000000 + after.tv_nsec);
}

/* A JVM does this to identify the processor. */
CASE(alignment_check_flag_is_kept)
{
    uint64_t flags;

    __asm__ volatile("lea -128(%%rsp), %%rsp; pushf; pushf; orq $0x40000, (%%rsp); popf;"
                     "jmp 1f; 1: pushf; pop %0; popf; lea 128(%%rsp), %%rsp"
                     : "=r"(flags));
    CHECK(flags & 0x40000);
}

extern const ptrdiff_t __rseq_offset __attribute__((weak));
extern const unsigned int __rseq_size __attribute__((weak));

enum {
    ADDITIONS = 20000
};

static uint64_t per_cpu_sum;
static _Atomic uint64_t aborts;

/* Adds without a lock, and dawdles between the load and the store. */
static void *add_in_sequences(void *argument)
{
    for (int done = 0; done < ADDITIONS;) {
        int committed = 0;

        __asm__ volatile(
            ".pushsection .data; .balign 32; 3: .long 0, 0; .quad 1f, 2f - 1f, 4f; .popsection;"
            "lea 3b(%%rip), %%rax; mov %%rax, %%fs:8(%2);"
            "1: mov %1, %%rax; mov $300, %%ecx; 5: dec %%ecx; jnz 5b; inc %%rax; mov %%rax, %1;"
            "2: inc %0; jmp 4f; .long 0x53053053; 4:"
            : "+r"(committed), "+m"(per_cpu_sum)
            : "r"(__rseq_offset)
            : "rax", "rcx", "memory");
        done += committed;
        aborts += !committed;
    }
    return argument;
}

/* All threads share one CPU, so the sum is right only if each preempted sequence starts again. */
CASE(restartable_sequences_restart)
{
    cpu_set_t one;
    pthread_t other;
    uint64_t rounds = 0;

    if (!&__rseq_size || __rseq_size == 0) {
        fputs("SKIP: restartable sequences: this C library or kernel has none\n", stderr);
        return;
    }
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    CHECK(sched_setaffinity(0, sizeof one, &one) == 0);
    for (; aborts < 10; rounds++) {
        CHECK(pthread_create(&other, NULL, add_in_sequences, NULL) == 0);
        add_in_sequences(NULL);
        CHECK(pthread_join(other, NULL) == 0 && per_cpu_sum == (rounds + 1) * 2 * ADDITIONS);
    }
}
