/* two_phases MS: loads data, with page faults, and then computes, with none. Each phase takes MS
 * milliseconds under a label of the remote hook. */
#include <hpc/remote.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "tests/workloads/fresh_pages.h"

struct block {
    struct block *next;
    char data[64 * 1024];
};

static struct block *blocks;

static void load_some(void)
{
    struct block *block = malloc(sizeof *block);

    if (!block)
        err(1, "malloc");
    memset(block, 1, sizeof *block);
    block->next = blocks;
    blocks = block;
    touch_fresh_pages(240);
}

static void compute_some(void)
{
    for (size_t i = 1; blocks && i < sizeof blocks->data; i++)
        blocks->data[i] = (char)(blocks->data[i - 1] * 31 + 7);
}

static void run_phase(const char *label, void (*step)(void), uint64_t length_ns)
{
    hpc_remote_start(label);
    for (const uint64_t end = hpci_now() + length_ns; hpci_now() < end;)
        step();
    hpc_remote_stop();
}

int main(int argc, char **argv)
{
    const uint64_t length_ns = (argc > 1 ? strtoull(argv[1], NULL, 10) : 500) * HPCI_MILLISECOND;

    run_phase("load", load_some, length_ns);
    run_phase("compute", compute_some, length_ns);
    return 0;
}
