/* Misuses the heap in each way that its arguments name, in turn. */
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define STEP static __attribute__((noinline))

enum {
    SIZE = 24,
    MORE_THAN_QUARANTINE = 70000,
};

/* NOLINTBEGIN(clang-analyzer-*): the errors are the point. */
static char *volatile block, *volatile nowhere, *volatile others[3];
static volatile size_t size = SIZE;
static volatile int last_step; /* keeps calls from becoming jumps, and twins apart */

STEP void make(void)
{
    block = malloc(size);
}

STEP void drop(void)
{
    free(block);
    last_step = 1;
}

STEP void drop_again(void)
{
    free(block);
    last_step = 2;
}

STEP void grow(void)
{
    others[0] = realloc(block, 2 * size);
}

STEP void churn(void)
{
    for (int i = 0; i < MORE_THAN_QUARANTINE; i++)
        free(others[0] = malloc(size));
}

STEP void make_row(void)
{
    for (size_t i = 0; i < 3; i++)
        others[i] = malloc(size);
}

STEP void drop_row(void)
{
    for (size_t i = 3; i-- > 0;)
        free(others[i]);
    last_step = 4;
}

STEP void crash(void)
{
    *nowhere = 1;
    last_step = 3;
}

STEP void overflow(void)
{
    volatile char frame[4000];

    frame[0] = 1;
    __asm__ volatile("" : : "r"(frame)); /* or clang keeps only the one byte */
    if (size)
        overflow();
    last_step = (unsigned char)frame[0];
}

static void *drop_in_thread(void *unused)
{
    drop();
    return unused;
}

static void raise_again(int number)
{
    raise(number);
}

/* The child goes on, and has no parent by the time that it does. */
static void leave_to_child(void)
{
    const pid_t parent = getpid();

    if (fork() > 0)
        exit(0);
    while (getppid() == parent)
        usleep(1000);
}

static void go_on_in_child(void)
{
    const pid_t child = fork();

    if (child > 0)
        exit(waitpid(child, NULL, 0) < 0);
}

static bool take_value_step(const char *step)
{
    const char *const equals = strchr(step, '=');
    const long value = equals ? strtol(equals + 1, NULL, 0) : 0;

    if (strncmp(step, "size=", 5) == 0)
        size = (size_t)value;
    else if (strncmp(step, "write=", 6) == 0)
        block[value] = 'x';
    else if (strncmp(step, "fill=", 5) == 0)
        memset(value < 0 ? block + value : block, 'x', (size_t)labs(value));
    else if (strncmp(step, "move=", 5) == 0)
        block += value;
    else if (strncmp(step, "pick=", 5) == 0)
        block = others[value];
    else if (strncmp(step, "align=", 6) == 0)
        block = memalign((size_t)value, size);
    else if (strncmp(step, "raise=", 6) == 0)
        raise((int)value);
    else if (strncmp(step, "handle=", 7) == 0)
        sigaction((int)value,
                  &(struct sigaction){.sa_handler = raise_again, .sa_flags = SA_RESETHAND}, NULL);
    else
        return false;
    return true;
}

static void drop_elsewhere(void)
{
    pthread_t thread;

    pthread_create(&thread, NULL, drop_in_thread, NULL);
    pthread_join(thread, NULL);
}

static void point_at_variable(void)
{
    block = (char *)&size;
}

static void copy_too_much(void)
{
    memcpy(others[0], others[1], size + 1);
}

static void exec_true(void)
{
    execlp("true", "true", NULL);
}

static void exit_at_once(void)
{
    _exit(3);
}

static void wait_for_signal(void)
{
    printf("%d\n", getpid());
    fflush(stdout);
    for (;;)
        pause();
}

static const struct {
    const char *name;
    void (*run)(void);
} steps[] = {
    {"make", make},
    {"drop", drop},
    {"again", drop_again},
    {"grow", grow},
    {"churn", churn},
    {"row", make_row},
    {"drop-row", drop_row},
    {"crash", crash},
    {"abort", abort},
    {"thread", drop_elsewhere},
    {"fork", go_on_in_child},
    {"orphan", leave_to_child},
    {"exec", exec_true},
    {"_exit", exit_at_once},
    {"wait", wait_for_signal},
    {"variable", point_at_variable},
    {"copy", copy_too_much},
    {"overflow", overflow},
};

int main(int count, char **words)
{
    for (int i = 1; i < count; i++) {
        bool known = take_value_step(words[i]);
        for (size_t step = 0; step < sizeof steps / sizeof *steps; step++)
            if (strcmp(words[i], steps[step].name) == 0) {
                steps[step].run();
                known = true;
            }
        if (!known)
            return 2;
    }
    return 0;
}
/* NOLINTEND(clang-analyzer-*) */
