/* The same work before, inside and after a span of the remote hook. */
#include <hpc/hpc.h>
#include <stdlib.h>
#include <unistd.h>

static void *volatile kept[16];
static size_t kept_count;

static __attribute__((noinline)) void work(size_t times)
{
    while (times--) {
        kept[kept_count++] = malloc(1000);
        if (access("/", F_OK) < 0)
            abort();
    }
}

int main(void)
{
    work(1);
    hpc_remote_start("span");
    work(2);
    hpc_remote_mark("late");
    work(4);
    hpc_remote_stop();
    work(8);
    return 0;
}
