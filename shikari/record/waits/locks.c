#include "shikari/record/waits/locks.h"

#include "base/text.h"
#include "cli/exit.h"
#include "shikari/symbols/contents.h"
#include "shikari/symbols/data_names.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

enum {
    MOST_FRAMES = 6 /* from the system call to the function that tells the kind */
};

static const char *const kind_names[] = {
    [LOCK_FUTEX] = "futex",   [LOCK_MUTEX] = "mutex",         [LOCK_CONDITION] = "condition",
    [LOCK_RWLOCK] = "rwlock", [LOCK_SEMAPHORE] = "semaphore", [LOCK_BARRIER] = "barrier",
};

static enum lock_kind kind_of_function(struct code_address where)
{
    static const struct {
        const char *part;
        enum lock_kind kind;
    } functions[] = {
        {"pthread_mutex_", LOCK_MUTEX},    {"pthread_cond_", LOCK_CONDITION},
        {"pthread_rwlock_", LOCK_RWLOCK},  {"pthread_barrier_", LOCK_BARRIER},
        {"sem_wait", LOCK_SEMAPHORE},      {"sem_timedwait", LOCK_SEMAPHORE},
        {"sem_clockwait", LOCK_SEMAPHORE},
    };
    const struct symbol *symbol =
        binary_identity(where.binary)->kind == BINARY_FILE
            ? symbol_table_find(binary_symbols(where.binary), where.address)
            : NULL;

    /* A C++ name also holds the types of its parameters. */
    if (!symbol || hpci_starts_with(symbol->name, "_Z"))
        return LOCK_FUTEX;
    for (size_t i = 0; i < HPCI_COUNT_OF(functions); i++)
        if (strstr(symbol->name, functions[i].part))
            return functions[i].kind;
    return LOCK_FUTEX;
}

static enum lock_kind kind_of_last_stack(struct recorder *recorder, bool is_certain)
{
    const struct code_address *frames = NULL;
    size_t count = recorder_last_user_frames(recorder, &frames);
    enum lock_kind kind = LOCK_FUTEX;

    if (!is_certain && !futex_call_fits_code(frames, count))
        return LOCK_NONE;
    for (size_t i = 0; i < count && i < MOST_FRAMES && kind == LOCK_FUTEX; i++)
        kind = kind_of_function(frames[i]);
    return kind;
}

/* Waiters on one of these use either of two words, which lie side by side somewhere inside it. */
static uint64_t start_of_lock(enum lock_kind kind, uint64_t word)
{
    const uint64_t pair = word & ~(uint64_t)7;

    if (kind == LOCK_CONDITION)
        return pair - offsetof(pthread_cond_t, __data.__g_signals);
    return kind == LOCK_RWLOCK ? pair - offsetof(pthread_rwlock_t, __data.__wrphase_futex) : word;
}

/* Another C library has the words elsewhere, so a variable that is a single lock has no offset. */
static void print_variable(struct hpci_buffer *out, enum lock_kind kind, struct code_address word)
{
    const struct symbol *symbol = symbol_table_find(binary_variables(word.binary), word.address);
    const uint64_t start = start_of_lock(kind, word.address);

    if (!symbol) {
        hpci_buffer_printf(out, "%s at %s+0x%" PRIx64, kind_names[kind],
                           hpci_base_name(binary_identity(word.binary)->path), start);
        return;
    }
    const bool is_single =
        kind != LOCK_FUTEX && symbol->end - symbol->start <= sizeof(pthread_rwlock_t);
    name_variable(out, word);
    if (start > symbol->start && !is_single)
        hpci_buffer_printf(out, "+%" PRIu64, start - symbol->start);
}

static const char *variable_at(struct locks *locks, enum lock_kind kind, struct code_address word)
{
    const uint64_t key = (uint64_t)binary_index(word.binary) << 40 ^ word.address;
    uint64_t *number = must(hpci_map_slot(&locks->variables, key));

    if (!*number) {
        struct hpci_buffer text = {0};
        print_variable(&text, kind, word);
        const int64_t id = hpci_intern_text(&locks->names, hpci_buffer_string(&text));
        or_die(id < 0 ? (int)id : 0);
        *number = (uint64_t)id + 1;
        hpci_buffer_free(&text);
    }
    return hpci_intern_get(&locks->names, *number - 1);
}

struct lock locks_find(struct locks *locks, int32_t pid, uint32_t stack,
                       const struct futex_call *call, bool is_certain)
{
    uint64_t *known = must(hpci_map_slot(&locks->kinds, (uint64_t)is_certain << 32 | stack));

    if (!*known)
        *known = 1 + kind_of_last_stack(locks->recorder, is_certain);
    enum lock_kind kind = (enum lock_kind)(*known - 1);
    if (kind == LOCK_NONE)
        return (struct lock){0};
    /* A wait on a condition ends by taking the mutex again, in a function that may have no name. */
    if (kind == LOCK_CONDITION && futex_call_is_like_mutex(call))
        kind = LOCK_MUTEX;
    const struct code_address word = recorder_locate_data(locks->recorder, pid, call->address);
    return (struct lock){kind, start_of_lock(kind, call->address),
                         word.binary ? variable_at(locks, kind, word) : NULL};
}

const char *locks_name(struct locks *locks, const struct lock *lock)
{
    if (lock->kind == LOCK_NONE || lock->variable)
        return lock->variable;
    snprintf(locks->unnamed, sizeof locks->unnamed, "%s at 0x%" PRIx64, kind_names[lock->kind],
             lock->address);
    return locks->unnamed;
}

void locks_forget_stacks(struct locks *locks)
{
    hpci_map_free(&locks->kinds);
}

void locks_free(struct locks *locks)
{
    hpci_map_free(&locks->kinds);
    hpci_map_free(&locks->variables);
    hpci_intern_free(&locks->names);
}
