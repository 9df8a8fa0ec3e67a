/* The ring reader and the merge of rings, against a writer that behaves as the kernel does. */
#include "kernel/ring.h"
#include "base/map.h"
#include "kernel/perf.h"
#include "sample/merge.h"
#include "tests/support/unit.h"

#include <unistd.h>

enum {
    SEEDS = 20,
    RINGS = 5,
    SMALLEST_RECORD = 40, /* a header, a number and the identity */
};

static uint64_t seed;

static uint64_t random_below(uint64_t limit)
{
    return hpci_hash_u64(++seed) % limit;
}

/* Positions start just short of 2^64, so that they wrap too. */
static int map_memory(int fd, size_t size, void **address)
{
    struct perf_event_mmap_page *control = calloc(1, size);

    (void)fd;
    control->data_head = control->data_tail = -8 * random_below(4096);
    *address = control;
    return 0;
}

static void unmap_memory(void *address, size_t size)
{
    (void)size;
    free(address);
}

static void open_ring(struct hpci_ring *ring, size_t pages)
{
    static const struct hpci_perf_kernel memory = {.map = map_memory, .unmap = unmap_memory};

    hpci_perf_use(&memory);
    ASSERT_OK(hpci_ring_map(ring, -1, pages * (size_t)sysconf(_SC_PAGESIZE)));
}

static void put_word(struct hpci_ring *ring, uint64_t position, uint64_t word)
{
    memcpy((uint8_t *)ring->data + (position & (ring->size - 1)), &word, sizeof word);
}

/* Every word after the header is the record's number, and so is its time. */
static bool write_record(struct hpci_ring *ring, uint64_t number, size_t size)
{
    struct perf_event_header header = {PERF_RECORD_SWITCH, 0, (uint16_t)size};
    uint64_t head = ring->control->data_head, first;

    if (head - ring->control->data_tail + size > ring->size)
        return false;
    memcpy(&first, &header, sizeof first);
    for (size_t at = 0; at < size; at += 8)
        put_word(ring, head + at, at ? number : first);
    ring->control->data_head = head + size;
    return true;
}

static bool is_intact(const struct perf_event_header *record, uint64_t number, size_t size)
{
    const uint64_t *words = (const void *)record;

    for (size_t i = 1; i < size / 8; i++)
        if (words[i] != number)
            return false;
    return record->size == size;
}

static size_t size_of_record(uint64_t number, size_t largest)
{
    uint64_t hash = hpci_hash_u64(number);
    size_t words = hash % 4 ? hash / 4 % 32 : hash / 4 % (largest / 8);

    return 8 * (words + 1);
}

TEST_EACH(ring_gives_each_record_once_and_whole, SEEDS)
{
    struct hpci_ring ring;
    uint64_t written = 0, read = 0;

    seed = (uint64_t)_i << 32;
    open_ring(&ring, (size_t)1 << _i % 6);
    size_t largest = ring.size < 65528 ? ring.size : 65528;
    while (read < 3000) {
        hpci_ring_refresh(&ring);
        const struct perf_event_header *record = hpci_ring_peek(&ring);
        /* The writer goes on while a record is being looked at. */
        for (uint64_t burst = random_below(3); burst > 0; burst--)
            written += write_record(&ring, written, size_of_record(written, largest));
        if (!record)
            continue;
        if (!is_intact(record, read, size_of_record(read, largest)))
            ck_abort_msg("record %lu is damaged", (unsigned long)read);
        hpci_ring_consume(&ring, record);
        read++;
    }
    ck_assert_uint_eq(ring.control->data_tail, ring.tail);
    hpci_ring_unmap(&ring);
}

TEST_EACH(ring_gets_past_an_impossible_size, 4)
{
    static const uint16_t sizes[] = {0, 4, 12, 4000};
    struct perf_event_header header = {PERF_RECORD_SWITCH, 0, sizes[_i]};
    struct hpci_ring ring;
    uint64_t word;

    open_ring(&ring, 1);
    write_record(&ring, 1, 64);
    memcpy(&word, &header, sizeof word);
    put_word(&ring, ring.tail, word);
    hpci_ring_refresh(&ring);
    ck_assert_ptr_null(hpci_ring_peek(&ring));
    write_record(&ring, 2, 64);
    hpci_ring_refresh(&ring);
    ck_assert(is_intact(hpci_ring_peek(&ring), 2, 64));
    hpci_ring_unmap(&ring);
}

TEST(ring_knows_whether_it_can_have_been_full)
{
    struct hpci_ring ring;

    open_ring(&ring, 64);
    for (int i = 0; i < 100; i++) {
        write_record(&ring, 1, 8192);
        hpci_ring_refresh(&ring);
        hpci_ring_consume(&ring, hpci_ring_peek(&ring));
    }
    ck_assert(!ring.was_full);
    while (write_record(&ring, 1, 8192))
        continue;
    hpci_ring_refresh(&ring);
    ck_assert(ring.was_full);
    hpci_ring_unmap(&ring);
}

static uint64_t scatter(struct hpci_merge_queue *queues, uint64_t written, uint64_t count)
{
    while (count-- > 0)
        written += write_record(&queues[random_below(RINGS)].ring, written,
                                SMALLEST_RECORD + 8 * random_below(20));
    return written;
}

TEST_EACH(merge_gives_records_in_the_order_of_their_times, SEEDS)
{
    struct hpci_merge_queue queues[RINGS] = {0};
    struct hpci_merge merge = {0};
    uint64_t written = 0, read = 0;

    seed = (uint64_t)_i << 32;
    for (size_t i = 0; i < RINGS; i++) {
        open_ring(&queues[i].ring, 1);
        ASSERT_OK(hpci_merge_add(&merge, &queues[i]));
    }
    for (int round = 0; round < 200; round++) {
        uint64_t due = written = scatter(queues, written, random_below(60));
        bool abandoned = false;
        hpci_merge_begin(&merge);
        for (const struct hpci_merge_queue *next; !abandoned && (next = hpci_merge_next(&merge));) {
            if (!is_intact(next->first, read++, next->first->size))
                ck_abort_msg("record %lu is out of order", (unsigned long)read - 1);
            written = scatter(queues, written, random_below(2));
            abandoned = random_below(50) == 0;
        }
        ck_assert(abandoned || read == due);
    }
    hpci_merge_free(&merge);
    for (size_t i = 0; i < RINGS; i++)
        hpci_ring_unmap(&queues[i].ring);
}
