#include "shikari/record/preload/guarded_blocks.h"

#include <errno.h>

#include "shikari/record/preload/block_table.h"
#include "shikari/record/preload/heap_messages.h"

/* The quarantine is a ring for each power of two, so large blocks do not push small ones out. */
enum {
    SMALLEST_CLASS = 6,
    LARGEST_CLASS = 22,
    QUARANTINE_SLOTS = 2 << (LARGEST_CLASS - SMALLEST_CLASS),
    PREFETCH_AHEAD = 8,
    PAGE_BITS = 12,
    ALWAYS_MOVED_BYTES = 4096,
};

_Static_assert(1 << LARGEST_CLASS == LARGEST_QUARANTINED, "the largest class has one slot");

struct real_allocator real_allocator;

/* A ring of N slots begins at index N. */
static uint8_t *_Atomic quarantine[QUARANTINE_SLOTS];
static _Atomic uint32_t quarantine_turns[LARGEST_CLASS + 1];

/* Some block has no entry, so an unknown pointer proves nothing. */
static _Atomic bool has_unlisted_blocks;

static uint8_t *real_block(uint8_t *block, union block_status status)
{
    return block - ((size_t)1 << status.alignment_bits);
}

static void report(enum heap_error error, uint64_t address, union block_status status,
                   struct damage damage, uint64_t stack)
{
    struct heap_fault fault = {error, address, .damage = damage};

    if (address)
        fault.block = *block_table_find(address);
    fault.block.status = status;
    heap_send_fault(&fault, stack);
}

/* Returns whether the block can still be given back. The bytes are filled again if so. */
static __attribute__((cold)) bool inspect(enum heap_error error, uint8_t *block,
                                          union block_status status, int64_t start, size_t size,
                                          uint64_t stack)
{
    const struct damage damage = damage_in(block + start, start, size, block_fill(status));

    if (damage.start == damage.end)
        return true;
    report(error, (uint64_t)block, status, damage, stack);
    memset(block + start, block_fill(status), size);
    return !damage_reaches_edge(damage, status.size);
}

static inline uint64_t word_at(const uint8_t *at)
{
    uint64_t word;

    __builtin_memcpy(&word, at, sizeof word);
    return word;
}

/* Returns whether the block can still be given back. */
static inline bool check_guards(uint8_t *block, union block_status status, uint64_t stack)
{
    const uint64_t fill = block_fill(status) * UINT64_C(0x0101010101010101);
    uint64_t changed = 0;

    for (size_t at = 0; at < FRONT_GUARD; at += sizeof fill)
        changed |= word_at(block - FRONT_GUARD + at) ^ fill;
    for (size_t at = 0; at < REAR_GUARD; at += sizeof fill)
        changed |= word_at(block + status.size + at) ^ fill;
    if (!changed)
        return true;
    const bool front = inspect(HEAP_UNDERRUN, block, status, -FRONT_GUARD, FRONT_GUARD, stack);
    return inspect(HEAP_OVERRUN, block, status, (int64_t)status.size, REAR_GUARD, stack) && front;
}

static inline size_t guarded_bytes(union block_status status)
{
    return FRONT_GUARD + (size_t)status.size + REAR_GUARD;
}

static void release(uint8_t *block, uint64_t stack)
{
    struct block_entry *const entry = block_table_find((uint64_t)block);
    const union block_status status = block_status(entry);

    block_set_state(entry, status, BLOCK_RELEASED);
    if (is_filled(block - FRONT_GUARD, guarded_bytes(status), block_fill(status)) ||
        inspect(HEAP_WRITE_AFTER_FREE, block, status, -FRONT_GUARD, guarded_bytes(status), stack))
        real_allocator.free(real_block(block, status));
}

static __attribute__((cold)) void empty_quarantine(uint64_t stack)
{
    for (size_t i = 0; i < QUARANTINE_SLOTS; i++) {
        uint8_t *const block = quarantine[i] ? atomic_exchange(&quarantine[i], NULL) : NULL;
        if (block)
            release(block, stack);
    }
}

/* A program may have protected whole pages of a block that it aligned to them. A sandbox may
 * forbid the heap to grow. */
static inline bool fits_quarantine(union block_status status)
{
    return guarded_bytes(status) <= LARGEST_QUARANTINED && status.alignment_bits < PAGE_BITS &&
           !disconnected;
}

static inline void put_in_quarantine(uint8_t *block, struct block_entry *entry,
                                     union block_status status, uint64_t stack)
{
    const size_t bytes = ((size_t)1 << status.alignment_bits) + status.size + REAR_GUARD;
    const int bits = 64 - __builtin_clzll(bytes - 1);
    const int class = bits < LARGEST_CLASS ? bits : LARGEST_CLASS;
    const uint32_t slots = 1U << (LARGEST_CLASS - class);
    const uint32_t turn = quarantine_turns[class]++;
    const uint8_t *const soon = quarantine[slots + ((turn + PREFETCH_AHEAD) & (slots - 1))];

    memset(block, block_fill(status), status.size);
    block_set_state(entry, status, BLOCK_QUARANTINED);
    uint8_t *const oldest = atomic_exchange(&quarantine[slots + (turn & (slots - 1))], block);
    if (soon) {
        __builtin_prefetch(soon - FRONT_GUARD);
        __builtin_prefetch(soon - FRONT_GUARD + BYTES_PER_ENTRY);
        __builtin_prefetch(block_table_find((uint64_t)soon));
    }
    if (oldest)
        release(oldest, stack);
}

/* Returns the program's part of the allocator's block, or NULL if it cannot have an entry. */
static inline uint8_t *add_guards(uint8_t *real, size_t size, size_t alignment, uint64_t stack)
{
    static THREAD_LOCAL uint32_t serial;
    uint8_t *const block = real + alignment;
    struct block_entry *const entry =
        block_table_find((uint64_t)block) ?: block_table_extend((uint64_t)block);
    const union block_status status = {
        .position = (uint64_t)block / BLOCK_ALIGNMENT & 3,
        .alignment_bits = (uint64_t)__builtin_ctzll(alignment) & 63,
        .serial = serial++ & 1023,
        .size = size & ((UINT64_C(1) << SIZE_BITS) - 1),
    };

    if (!entry || status.size != size) {
        if (!atomic_exchange(&has_unlisted_blocks, true))
            heap_send_event(MESSAGE_HEAP_UNLISTED);
        return NULL;
    }
    __builtin_memset(block - FRONT_GUARD, block_fill(status), FRONT_GUARD);
    __builtin_memset(block + size, block_fill(status), REAR_GUARD);
    entry->allocated_by = stack;
    entry->freed_by = 0;
    block_set_state(entry, status, BLOCK_LIVE);
    return block;
}

/* SIZE_MAX on overflow, which the allocator refuses in its own way. */
static inline size_t with_guards(size_t size, size_t alignment)
{
    size_t bytes;

    return __builtin_add_overflow(size, alignment + REAR_GUARD, &bytes) ? SIZE_MAX : bytes;
}

static inline uint8_t *allocate_real(size_t bytes, size_t alignment, bool zeroed)
{
    if (alignment > BLOCK_ALIGNMENT)
        return real_allocator.memalign(alignment, bytes);
    return zeroed ? real_allocator.calloc(1, bytes) : real_allocator.malloc(bytes);
}

void *guarded_allocate(size_t size, size_t alignment, bool zeroed, uint64_t stack)
{
    alignment = alignment < BLOCK_ALIGNMENT ? BLOCK_ALIGNMENT : alignment;
    const size_t bytes = with_guards(size, alignment);
    uint8_t *real = allocate_real(bytes, alignment, zeroed);

    if (!real && !(bytes >> SIZE_BITS)) {
        empty_quarantine(stack);
        real = allocate_real(bytes, alignment, zeroed);
    }
    return real ? add_guards(real, size, alignment, stack) ?: real : NULL;
}

/* Makes a live block this thread's alone, and returns its entry. NULL for any other pointer. */
static inline struct block_entry *claim(const void *block, union block_status *status)
{
    struct block_entry *const entry = block_table_find((uint64_t)block);

    if (!entry)
        return NULL;
    union block_status claimed = *status = block_status(entry);
    claimed.state = BLOCK_CHANGING;
    if (status->state == BLOCK_LIVE && block_starts_at(*status, (uint64_t)block) &&
        __atomic_compare_exchange_n(&entry->status.word, &status->word, claimed.word, false,
                                    __ATOMIC_ACQUIRE, __ATOMIC_RELAXED))
        return entry;
    return NULL;
}

/* Returns false if the pointer may be a good one after all, which the allocator is to judge. */
static __attribute__((cold)) bool report_bad_free(uint64_t address, uint64_t stack)
{
    const struct block_entry *const entry = block_table_find(address);
    const union block_status status = entry ? block_status(entry) : (union block_status){0};
    const uint64_t holder = block_table_holder(address);

    if (!holder && has_unlisted_blocks)
        return false;
    if (block_starts_at(status, address) && (!holder || holder == address))
        report(HEAP_DOUBLE_FREE, address, status, (struct damage){0, 0}, stack);
    else
        report(HEAP_INVALID_FREE, holder,
               holder ? block_status(block_table_find(holder)) : (union block_status){0},
               (struct damage){(int64_t)(address - holder), 0}, stack);
    return true;
}

/* A block that is not `sound` is never given back, since the allocator would trip over it. */
static inline void free_claimed(uint8_t *block, struct block_entry *entry,
                                union block_status status, bool sound, uint64_t stack)
{
    entry->freed_by = stack;
    if (sound && fits_quarantine(status)) {
        put_in_quarantine(block, entry, status, stack);
        return;
    }
    block_set_state(entry, status, BLOCK_RELEASED);
    if (sound)
        real_allocator.free(real_block(block, status));
}

void guarded_free(void *block, uint64_t stack)
{
    union block_status status;
    struct block_entry *const entry = claim(block, &status);

    if (entry)
        free_claimed(block, entry, status, check_guards(block, status, stack), stack);
    else if (!report_bad_free((uint64_t)block, stack))
        real_allocator.free(block);
}

/* Moving a block shows up writes through the old pointer. But a program that grows one in small
 * steps would then take quadratic time. */
static bool should_move(union block_status status, size_t size)
{
    const size_t old = status.size;

    return (size_t)1 << status.alignment_bits > BLOCK_ALIGNMENT || old <= ALWAYS_MOVED_BYTES ||
           (fits_quarantine(status) && (size > old ? size - old : old - size) >= old / 8);
}

static void *resize_real(uint8_t *block, struct block_entry *entry, union block_status status,
                         size_t size, uint64_t stack)
{
    entry->freed_by = stack;
    block_set_state(entry, status, BLOCK_RELEASED);
    uint8_t *const real =
        real_allocator.realloc(real_block(block, status), with_guards(size, BLOCK_ALIGNMENT));

    if (!real)
        return NULL;
    return add_guards(real, size, BLOCK_ALIGNMENT, stack)
               ?: memmove(real, real + BLOCK_ALIGNMENT, size < status.size ? size : status.size);
}

void *guarded_resize(void *block, size_t size, uint64_t stack)
{
    union block_status status;
    struct block_entry *const entry = claim(block, &status);

    if (!entry && !report_bad_free((uint64_t)block, stack))
        return real_allocator.realloc(block, size);
    if (!entry) {
        errno = ENOMEM;
        return NULL;
    }
    const bool sound = check_guards(block, status, stack);
    void *resized =
        sound && !should_move(status, size) ? resize_real(block, entry, status, size, stack) : NULL;
    if (resized)
        return resized;
    resized = guarded_allocate(size, BLOCK_ALIGNMENT, false, stack);
    if (!resized) {
        entry->freed_by = 0;
        block_set_state(entry, status, BLOCK_LIVE);
        return NULL;
    }
    memcpy(resized, block, size < status.size ? size : status.size);
    free_claimed(block, entry, status, sound, stack);
    return resized;
}

size_t guarded_size(void *block)
{
    const struct block_entry *const entry = block_table_find((uint64_t)block);
    const union block_status status = entry ? block_status(entry) : (union block_status){0};

    if (status.state == BLOCK_LIVE && block_starts_at(status, (uint64_t)block))
        return status.size;
    return has_unlisted_blocks ? real_allocator.usable_size(block) : 0;
}
