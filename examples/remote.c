/* The remote hook: the program tells the tool which parts to measure. Alone, it just runs.
 *
 *     monster --paused -I 0 -e task-clock,page-faults -- ./remote
 *     shikari record --paused -- ./remote */
#include <hpc/hpc.h>

enum {
    SIDE = 2048
};

static volatile int matrix[SIDE][SIDE];

static void walk(int by_rows)
{
    for (int i = 0; i < SIDE; i++)
        for (int j = 0; j < SIDE; j++)
            matrix[by_rows ? i : j][by_rows ? j : i] = i + j;
}

int main(void)
{
    walk(1); /* the warm-up, with its page faults, is left out */

    hpc_remote_start("by rows");
    walk(1);
    hpc_remote_stop();

    hpc_remote_start("by columns");
    walk(0);
    hpc_remote_stop();
    return 0;
}
