/* An empty region beside PAPI's high-level pair, on the events that the environment names for
 * each. They take turns, and each keeps its best round. Then the hook's cost with no tool. */
#include <err.h>
#include <hpc/hpc.h>
#include <papi.h>
#include <time.h>

enum {
    ROUNDS = 60,
    CALLS = 5000
};

static int ours(void)
{
    int result = hpc_region_begin("kernel");
    return result < 0 ? result : hpc_region_end("kernel");
}

static int papi(void)
{
    int result = PAPI_hl_region_begin("kernel");
    return result < 0 ? result : PAPI_hl_region_end("kernel");
}

static int unheard_stop(void)
{
    return hpc_remote_stop() == 0 ? -1 : 0;
}

static int unheard_heartbeat(void)
{
    return hpc_remote_heartbeat("frame") == 0 ? -1 : 0;
}

static double best_ns(int (*call)(void), double best)
{
    struct timespec start;
    struct timespec end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    for (int i = 0; i < CALLS; i++)
        if (call() < 0)
            errx(1, "a measured call failed");
    clock_gettime(CLOCK_MONOTONIC, &end);
    const double ns =
        ((double)(end.tv_sec - start.tv_sec) * 1e9 + (double)(end.tv_nsec - start.tv_nsec)) / CALLS;
    return best > 0 && best < ns ? best : ns;
}

int main(void)
{
    double region = 0;
    double peer = 0;
    if (papi() < 0)
        errx(77, "SKIP: PAPI cannot count these events here");
    for (int round = 0; round < ROUNDS; round++) {
        region = best_ns(ours, region);
        peer = best_ns(papi, peer);
    }
    printf("region begin + end        %6.0f ns\n", region);
    printf("PAPI's high-level pair    %6.0f ns\n", peer);
    printf("ratio                     %6.2f    (target: at most 0.55)\n", region / peer);
    printf("hook call with no tool    %6.0f ns\n", best_ns(unheard_stop, 0));
    printf("heartbeat with no tool    %6.0f ns\n", best_ns(unheard_heartbeat, 0));
    return 0;
}
