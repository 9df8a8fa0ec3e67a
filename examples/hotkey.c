/* Something to point the hotkey at. It needs nothing from libhpc: it is calm for three seconds and
 * then slow for three, in turn. Press Space when it turns slow, Space again, and then q.
 *
 *     shikari record --hotkey -- ./hotkey && shikari report */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static volatile double sink;

__attribute__((noinline)) static void draw_frame(void)
{
    for (int i = 0; i < 500000; i++)
        sink += i;
}

__attribute__((noinline)) static void rebuild_index(void)
{
    for (int i = 1; i < 10000000; i++)
        sink += 1.0 / i;
}

int main(int argc, char **argv)
{
    const long phases = argc > 1 ? strtol(argv[1], NULL, 10) : 20;
    for (long phase = 0; phase < phases; phase++) {
        puts(phase % 2 ? "slow" : "calm");
        fflush(stdout);
        for (const time_t end = time(NULL) + 3; time(NULL) < end; usleep(10000)) {
            draw_frame();
            if (phase % 2)
                rebuild_index();
        }
    }
    return 0;
}
