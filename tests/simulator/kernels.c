/* kernels NAME [SCALE]: small programs that stress different parts of a processor.
 * kernels clock prints the clock rate in Hz, from a chain of multiplications of three cycles each.
 */
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static uint64_t next_random(void)
{
    static uint64_t state = 1;

    state = state * 6364136223846793005U + 1442695040888963407U;
    return state >> 33;
}

static void *allocate(size_t count, size_t size)
{
    void *const memory = calloc(count, size);

    if (!memory)
        abort();
    return memory;
}

static double clock_rate(size_t scale)
{
    double best = 0;

    for (size_t round = 0; round < scale; round++) {
        struct timespec start, end;
        uint64_t x = round | 3;

        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
#pragma GCC unroll 10
        for (int i = 0; i < 1000000; i++) {
            x *= x;
            __asm__ volatile("" : "+r"(x));
        }
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &end);
        best = fmax(best, 3e6 / ((double)(end.tv_sec - start.tv_sec) +
                                 1e-9 * (double)(end.tv_nsec - start.tv_nsec)));
    }
    return best;
}

/* In the order that walks down the columns of the second matrix. */
static double multiply(size_t n)
{
    double *const a = allocate(3 * n * n, sizeof *a), *const b = a + n * n, *const c = b + n * n;

    for (size_t i = 0; i < 2 * n * n; i++)
        a[i] = (double)(i % 7);
    for (size_t i = 0; i < n; i++) {
        for (size_t j = 0; j < n; j++) {
            double sum = 0;

            for (size_t k = 0; k < n; k++)
                sum += a[i * n + k] * b[k * n + j];
            c[i * n + j] = sum;
        }
    }
    const double result = c[n * n / 2];
    free(a);
    return result;
}

/* One cycle through `kilobytes` of nodes, a line each, in random order. */
static double chase(size_t kilobytes)
{
    const size_t count = kilobytes * 16, steps = kilobytes > 4096 ? 3000000 : 40000000;
    size_t(*const nodes)[8] = allocate(count, sizeof *nodes);
    size_t at = 0;

    for (size_t i = 1; i < count; i++) {
        const size_t other = next_random() % i;

        nodes[i][0] = nodes[other][0];
        nodes[other][0] = i;
    }
    for (size_t i = 0; i < steps; i++)
        at = nodes[at][0];
    free(nodes);
    return (double)at;
}

static double stream(size_t rounds)
{
    const size_t n = 4000000;
    double *const a = allocate(3 * n, sizeof *a), *const b = a + n, *const c = b + n;

    for (size_t i = 0; i < 2 * n; i++)
        b[i] = (double)i;
    for (size_t round = 0; round < rounds; round++)
        for (size_t i = 0; i < n; i++)
            a[i] = b[i] + (double)round * c[i];
    const double result = a[n / 2];
    free(a);
    return result;
}

static int compare(const void *a, const void *b)
{
    return (*(const uint32_t *)a > *(const uint32_t *)b) -
           (*(const uint32_t *)a < *(const uint32_t *)b);
}

static double sort(size_t n)
{
    uint32_t *const numbers = allocate(n, sizeof *numbers);

    for (size_t i = 0; i < n; i++)
        numbers[i] = (uint32_t)next_random();
    qsort(numbers, n, sizeof *numbers, compare);
    const uint32_t result = numbers[n / 2];
    free(numbers);
    return result;
}

/* Bodies that attract each other: square roots and divisions. */
static double orbits(size_t steps)
{
    enum {
        BODIES = 16
    };
    double x[BODIES], y[BODIES], vx[BODIES] = {0}, vy[BODIES] = {0};

    for (int i = 0; i < BODIES; i++) {
        x[i] = cos(i) * (i + 1);
        y[i] = sin(i) * (i + 1);
    }
    for (size_t step = 0; step < steps; step++) {
        for (int i = 0; i < BODIES; i++) {
            for (int j = 0; j < BODIES; j++) {
                const double dx = x[j] - x[i], dy = y[j] - y[i], square = dx * dx + dy * dy + 0.1;
                const double pull = 1e-3 / (square * sqrt(square));

                vx[i] += dx * pull;
                vy[i] += dy * pull;
            }
            x[i] += vx[i] * 1e-3;
            y[i] += vy[i] * 1e-3;
        }
    }
    return x[0];
}

static const struct kernel {
    const char *name;
    double (*run)(size_t scale);
    size_t scale;
} kernels[] = {
    {"clock", clock_rate, 100}, {"multiply", multiply, 600}, {"chase", chase, 131072},
    {"stream", stream, 40},     {"sort", sort, 2000000},     {"orbits", orbits, 200000},
};

int main(int argc, char **argv)
{
    for (size_t i = 0; argc > 1 && i < sizeof kernels / sizeof *kernels; i++)
        if (strcmp(argv[1], kernels[i].name) == 0)
            return printf("%.6g\n", kernels[i].run(argc > 2 ? strtoul(argv[2], NULL, 10)
                                                            : kernels[i].scale)) < 0;
    fputs("usage: kernels clock|multiply|chase|stream|sort|orbits [SCALE]\n", stderr);
    return 2;
}
