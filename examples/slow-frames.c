/* A program that samples itself, and says where the time went only for frames that came late.
 *
 *     cc -O2 -rdynamic slow-frames.c $(pkg-config --cflags --libs libhpc) -o slow-frames
 *     ./slow-frames
 *
 * It also sends heartbeats, so `shikari record --hang 200ms -- ./slow-frames` finds the same frame,
 * with whole stacks. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <hpc/hpc.h>

#include <dlfcn.h>
#include <err.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum {
    BUDGET_MS = 200,
    MOST_FUNCTIONS = 32
};

/* What one frame spent. */
struct account {
    struct {
        const char *name;
        unsigned samples;
    } functions[MOST_FUNCTIONS];
    unsigned samples;
    uint64_t blocked_since, blocked_ns;
};

static double now_ms(clockid_t clock)
{
    struct timespec now;

    clock_gettime(clock, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

/* dladdr knows only exported functions: hence -rdynamic. */
static void charge(struct account *account, uint64_t address)
{
    Dl_info found;
    const char *name = dladdr((void *)(uintptr_t)address, &found) ? found.dli_sname : NULL;

    account->samples++;
    for (int i = 0; name && i < MOST_FUNCTIONS; i++)
        if (!account->functions[i].name || strcmp(account->functions[i].name, name) == 0) {
            account->functions[i].name = name;
            account->functions[i].samples++;
            return;
        }
}

static void take(struct account *account, const struct hpc_record *record)
{
    if (record->kind == HPC_RECORD_SAMPLE) {
        charge(account, record->sample->address);
    } else if (record->kind == HPC_RECORD_BLOCKED) {
        account->blocked_since = record->time;
    } else if (record->kind == HPC_RECORD_RESUMED && account->blocked_since) {
        account->blocked_ns += record->time - account->blocked_since;
        account->blocked_since = 0;
    }
}

/* Ends a frame. The records of one that was on time are thrown away unread. */
static void heartbeat(hpc_sampler *sampler, int frame, double length_ms)
{
    struct account account = {0};
    const struct hpc_record *record;

    hpc_remote_heartbeat("frame");
    while (hpc_sampler_next(sampler, &record, 0) > 0)
        if (length_ms > BUDGET_MS)
            take(&account, record);
    if (length_ms <= BUDGET_MS)
        return;
    printf("frame %d took %.0f ms, and was blocked for %.0f ms\n", frame, length_ms,
           (double)account.blocked_ns / 1e6);
    for (int i = 0; i < MOST_FUNCTIONS && account.functions[i].name; i++)
        printf("  %3u%% of its running time in %s\n",
               100 * account.functions[i].samples / account.samples, account.functions[i].name);
}

static volatile unsigned pixels;

static inline __attribute__((always_inline)) void compute(double length_ms)
{
    for (double end = now_ms(CLOCK_THREAD_CPUTIME_ID) + length_ms;
         now_ms(CLOCK_THREAD_CPUTIME_ID) < end;)
        for (int i = 0; i < 100000; i++)
            pixels++;
}

void draw(void);
void load_level(void);

__attribute__((noinline)) void draw(void)
{
    compute(4);
}

__attribute__((noinline)) void load_level(void)
{
    usleep(100000);
    compute(150);
}

int main(void)
{
    struct hpc_sampler_opts how = {.size = sizeof how, .flags = HPC_SAMPLER_SWITCHES};
    hpc_sampler *sampler = hpc_sampler_open(NULL, &how);

    if (!sampler || hpc_sampler_start(sampler) < 0)
        errx(1, "%s", hpc_last_error());
    for (int frame = 0; frame < 30; frame++) {
        double start = now_ms(CLOCK_MONOTONIC);
        if (frame == 17)
            load_level();
        draw();
        heartbeat(sampler, frame, now_ms(CLOCK_MONOTONIC) - start);
    }
    hpc_sampler_close(sampler);
    return 0;
}
