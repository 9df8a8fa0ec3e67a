#include "shikari/record/trace/leaks.h"

#include <string.h>
#include <sys/param.h>

#include "cli/exit.h"

enum {
    WORD = sizeof(uint64_t),
    WINDOW_BYTES = 16 * 1024,
    THREAD_HEAP_BYTES = 64 << 20, /* glibc's heaps for threads are aligned to their largest size */
};

struct block {
    uint64_t start, size;
    uint32_t site;
    bool reached, leaked, direct;
};

struct search {
    const struct memory *memory;
    struct leak_scope scope;
    HPCI_ARRAY(struct block) blocks; /* by address */
    HPCI_ARRAY(size_t) unread;       /* reached, but not yet looked into */
    bool in_allocator;               /* the words being read may be malloc's own */
    uint64_t room;                   /* the bytes of blocks that may still be read */
    uint64_t window_start;
    uint64_t window[WINDOW_BYTES / WORD];
};

static int by_start(const void *a, const void *b)
{
    return HPCI_COMPARE(((const struct block *)a)->start, ((const struct block *)b)->start);
}

/* The program states the addresses: one in the kernel's half is false, and its end could wrap. */
static void list_blocks(struct search *search, const struct heap *heap)
{
    size_t cursor = 0;

    for (const struct hpci_map_entry *entry; (entry = hpci_map_next(&heap->blocks, &cursor));)
        if (entry->key <= INT64_MAX)
            or_die(HPCI_PUSH(&search->blocks, (struct block){.start = entry->key,
                                                             .size = block_size(entry->value),
                                                             .site = block_site(entry->value)}));
    hpci_sort(search->blocks.items, search->blocks.count, sizeof(struct block), by_start);
}

static uint64_t end_of(const struct block *block)
{
    return block->start + (block->size ? block->size : 1);
}

/* The index of the first block that ends after the address. */
static size_t first_block_past(const struct search *search, uint64_t address)
{
    size_t low = 0;

    for (size_t high = search->blocks.count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (end_of(&search->blocks.items[middle]) <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* glibc's pointer to a chunk is to the last word of the block before it, which the two share. */
static bool points_to_next_chunk(const struct block *block, uint64_t word)
{
    return word != block->start && word % 16 == 0 && word + WORD >= end_of(block);
}

static void follow(struct search *search, uint64_t word)
{
    const struct block *const blocks = search->blocks.items;

    if (word < blocks[0].start || word >= end_of(&blocks[search->blocks.count - 1]))
        return;
    const size_t index = first_block_past(search, word);
    if (index == search->blocks.count || blocks[index].reached || word < blocks[index].start ||
        (search->in_allocator && points_to_next_chunk(&blocks[index], word)))
        return;
    search->blocks.items[index].reached = true;
    or_die(HPCI_PUSH(&search->unread, index));
}

/* Reads a window at a time, since blocks that point to each other tend to lie together. */
static void read_words(struct search *search, uint64_t start, uint64_t end)
{
    for (uint64_t at = (start + WORD - 1) & -(uint64_t)WORD; at < end && end - at >= WORD;
         at += WORD) {
        if (at - search->window_start >= WINDOW_BYTES) {
            search->window_start = at & -(uint64_t)4096;
            memory_read(search->memory, search->window_start, search->window, WINDOW_BYTES);
        }
        follow(search, search->window[(at - search->window_start) / WORD]);
    }
}

static void read_range(struct search *search, uint64_t start, uint64_t end)
{
    for (struct page_run run = {start, start}; run.end < end;) {
        run = end - run.end <= WINDOW_BYTES
                  ? (struct page_run){run.end, end}
                  : memory_next_written(search->memory, run.end, end,
                                        search->scope.unshared_pages_only);
        read_words(search, run.start, run.end);
    }
}

/* A block counts only once something reaches it, wherever it lies. */
static void read_between_blocks(struct search *search, uint64_t start, uint64_t end)
{
    for (size_t i = first_block_past(search, start);
         i < search->blocks.count && search->blocks.items[i].start < end; i++) {
        read_range(search, start, search->blocks.items[i].start);
        start = MAX(start, end_of(&search->blocks.items[i]));
    }
    read_range(search, start, end);
}

/* The size of the thread heap that starts here, known by its header; or 0. */
static uint64_t thread_heap_size(const struct memory *memory, uint64_t address)
{
    struct {
        uint64_t arena, previous, size, mapped_size;
    } header;

    memory_read(memory, address, &header, sizeof header);
    const bool fits = header.arena && header.arena % THREAD_HEAP_BYTES < 128 &&
                      header.previous % THREAD_HEAP_BYTES == 0 && header.size &&
                      header.size <= header.mapped_size && header.mapped_size <= THREAD_HEAP_BYTES;
    return fits ? header.mapped_size : 0;
}

static uint64_t round_to_thread_heap(uint64_t address)
{
    return (address + THREAD_HEAP_BYTES - 1) & -(uint64_t)THREAD_HEAP_BYTES;
}

/* The next place where a thread heap may start, passing over untouched memory. */
static uint64_t next_thread_heap(const struct memory *memory, uint64_t start, uint64_t end)
{
    return round_to_thread_heap(
        memory_next_written(memory, round_to_thread_heap(start), end, false).start);
}

/* Freed chunks hold stale pointers, so malloc's heaps are no roots. */
static void read_around_thread_heaps(struct search *search, uint64_t start, uint64_t end)
{
    for (uint64_t at = next_thread_heap(search->memory, start, end); at < end;
         at = next_thread_heap(search->memory, at + 1, end)) {
        const uint64_t size = thread_heap_size(search->memory, at);
        if (size) {
            read_between_blocks(search, start, at);
            start = at + size;
        }
    }
    read_between_blocks(search, start, end);
}

/* What lies below a stack pointer is dead, unless the stack is a block or a variable. */
static uint64_t live_start(const struct search *search, const struct region *region,
                           const struct freeze *threads)
{
    uint64_t lowest = region->end;
    const size_t first = first_block_past(search, region->start);

    if (!region->anonymous || !region->guarded ||
        (first < search->blocks.count && search->blocks.items[first].start < region->end))
        return region->start;
    HPCI_EACH(pointer, &threads->stack_pointers)
        if (*pointer >= region->start && *pointer < lowest)
            lowest = *pointer;
    return lowest < region->end ? lowest : region->start;
}

static void read_roots(struct search *search, const struct freeze *threads)
{
    const bool unlisted = search->scope.unlisted_blocks;

    HPCI_EACH(word, &threads->registers)
        follow(search, *word);
    HPCI_EACH(region, &search->memory->regions) {
        search->in_allocator = unlisted || region->kind == REGION_LIBC;
        /* A block that is not listed may hold a pointer, so then the heaps count as roots. */
        if (unlisted || !region->anonymous)
            read_between_blocks(search, live_start(search, region, threads), region->end);
        else if (region->kind != REGION_BREAK)
            read_around_thread_heaps(search, live_start(search, region, threads), region->end);
    }
    search->in_allocator = false;
}

/* True blocks fit in the process's memory, so false sizes cannot make a round endless. The margin
 * is for blocks whose release was missed. */
static void begin_round(struct search *search)
{
    search->room = 2 * search->memory->readable_bytes;
}

static void read_reached(struct search *search)
{
    while (search->unread.count) {
        const struct block block =
            search->blocks.items[search->unread.items[--search->unread.count]];
        if (block.size > search->room)
            continue;
        search->room -= block.size;
        read_range(search, block.start, block.start + block.size);
    }
}

/* Reaches all that the block leads to, unless something has reached the block itself. */
static bool reach_from(struct search *search, size_t index)
{
    if (search->blocks.items[index].reached)
        return false;
    search->blocks.items[index].reached = true;
    or_die(HPCI_PUSH(&search->unread, index));
    read_reached(search);
    return true;
}

/* The direct leaks are the fewest blocks that lead to all the others. The first round finds blocks
 * that together do. None of those leads to a later one, so the second takes them backwards, and
 * drops each that a later one leads to. */
static void find_direct(struct search *search)
{
    struct block *const blocks = search->blocks.items;

    /* What the program never wrote of a block may still hold malloc's links. */
    search->in_allocator = true;
    begin_round(search);
    for (size_t i = 0; i < search->blocks.count; i++)
        blocks[i].direct = reach_from(search, i);
    HPCI_EACH(block, &search->blocks)
        block->reached = !block->leaked;
    begin_round(search);
    for (size_t i = search->blocks.count; i-- > 0;)
        blocks[i].direct = blocks[i].direct && reach_from(search, i);
}

void leaks_find(const struct heap *heap, const struct memory *memory, const struct freeze *threads,
                struct leak_scope scope, void (*found)(void *context, const struct leak *leak),
                void *context)
{
    struct search *const search = must(calloc(1, sizeof *search));

    search->memory = memory;
    search->scope = scope;
    list_blocks(search, heap);
    if (search->blocks.count)
        read_roots(search, threads);
    begin_round(search);
    read_reached(search);
    HPCI_EACH(block, &search->blocks)
        block->leaked = !block->reached;
    find_direct(search);
    HPCI_EACH(block, &search->blocks)
        if (block->leaked && block->site)
            found(context, &(struct leak){block->start, block->size, block->site,
                                          block->direct ? LEAK_DIRECT : LEAK_INDIRECT});
    HPCI_ARRAY_FREE(&search->blocks);
    HPCI_ARRAY_FREE(&search->unread);
    free(search);
}
