/* arena_noise FIFO: under a preloaded preset, fills channels of the shared memory with messages of
 * every type and random contents, names FIFO as its code, and tries to shrink the memory. */
#include "shikari/record/preload/protocol.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
    FIRST_CHANNEL = 8, /* above those of the real library */
    CHANNEL_COUNT = 16,
    MESSAGE_COUNT = 300,
    WORDS = 30,
};

struct noise {
    struct message header;
    uint64_t words[WORDS];
};

/* Small numbers meet each other as keys and sizes; large ones test the bounds. */
static uint64_t random_word(void)
{
    uint64_t word = (uint64_t)random() << 33 ^ (uint64_t)random();
    return random() % 2 ? word % 8 : word >> random() % 64;
}

static struct noise make_noise(uint32_t type, const char *fifo)
{
    struct noise noise = {.header = {.type = type, .size = sizeof noise}};
    for (size_t i = 0; i < WORDS; i++)
        noise.words[i] = random_word();
    if (type == MESSAGE_MAPPING)
        snprintf((char *)noise.words, sizeof noise.words, "0-7fffffff r-xp 0 0:0 0 %s", fifo);
    if (type == MESSAGE_THREAD) {
        struct thread_message own = {noise.header, .process = 1000, .pid = getpid(),
                                     .tid = getpid()};
        memcpy(&noise, &own, sizeof own);
    }
    return noise;
}

static void fill_channel(struct arena_header *arena, uint32_t index, const char *fifo)
{
    struct noise *ring = (struct noise *)channel_ring(arena, index);
    ring[0] = make_noise(MESSAGE_THREAD, fifo);
    for (size_t i = 1; i < MESSAGE_COUNT; i++)
        ring[i] = make_noise(MESSAGE_MAPPING + (uint32_t)random() % MESSAGE_STALLED, fifo);
    ring[MESSAGE_COUNT - 1].header.size = (uint32_t)random_word() | 1;
    arena->channels[index].head =
        index == FIRST_CHANNEL ? UINT64_MAX : MESSAGE_COUNT * sizeof *ring;
    arena->channels[index].state = CHANNEL_OPEN;
}

int main(int argc, char **argv)
{
    const char *path = getenv(ARENA_VARIABLE);
    int fd = argc == 2 && path ? open(path, O_RDWR) : -1;
    size_t size = ARENA_HEADER_BYTES + (size_t)(FIRST_CHANNEL + CHANNEL_COUNT) * CHANNEL_BYTES;
    struct arena_header *arena = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (arena == MAP_FAILED || ftruncate(fd, 0) == 0)
        return 1;
    for (uint32_t i = 0; i < CHANNEL_COUNT; i++)
        fill_channel(arena, FIRST_CHANNEL + i, argv[1]);
    arena->channels_used = UINT32_MAX;
    /* It stays for the leak searches that its messages ask for. */
    const struct channel *last = &arena->channels[FIRST_CHANNEL + CHANNEL_COUNT - 1];
    while (last->tail != last->head) {
        futex_bump(&arena->wakeup);
        usleep(1000);
    }
    return 0;
}
