#include "region/ledger.h"

#include "base/clock.h"
#include "count/snapshot.h"

#include <math.h>
#include <string.h>

struct hpci_account *hpci_ledger_find(const struct hpci_ledger *ledger, const char *name)
{
    const int64_t number = hpci_intern_find(&ledger->names, name, strlen(name));
    return number < 0 ? NULL : ledger->accounts.items[number];
}

static struct hpci_account *new_account(const struct hpci_region_setup *setup)
{
    const size_t size = sizeof(struct hpci_account) + setup->columns * sizeof(struct hpci_spread) +
                        3 * setup->words * sizeof(uint64_t);
    struct hpci_account *account = calloc(1, size);
    if (!account)
        return NULL;
    explicit_bzero(account, size); /* take its page faults now, and not inside a region */
    account->first_used = hpci_now();
    account->inclusive = (uint64_t *)(account->spreads + setup->columns);
    account->elsewhere = account->inclusive + setup->words;
    account->latest = account->elsewhere + setup->words;
    for (size_t i = 0; i < setup->columns; i++)
        account->spreads[i] = (struct hpci_spread){.minimum = INFINITY, .maximum = -INFINITY};
    return account;
}

struct hpci_account *hpci_ledger_open_account(struct hpci_ledger *ledger,
                                              const struct hpci_region_setup *setup,
                                              const char *name)
{
    struct hpci_account *account = hpci_ledger_find(ledger, name);
    if (account)
        return account;
    account = new_account(setup);
    if (!account || HPCI_RESERVE(&ledger->accounts, ledger->accounts.count + 1) < 0 ||
        hpci_intern_text(&ledger->names, name) < 0) {
        free(account);
        hpci_fail_memory();
        return NULL;
    }
    account->name = hpci_intern_get(&ledger->names, ledger->accounts.count);
    ledger->accounts.items[ledger->accounts.count++] = account;
    return account;
}

static void merge_spread(struct hpci_spread *into, const struct hpci_spread *from)
{
    into->minimum = from->minimum < into->minimum ? from->minimum : into->minimum;
    into->maximum = from->maximum > into->maximum ? from->maximum : into->maximum;
    into->sum += from->sum;
    into->count += from->count;
}

static void merge_account(struct hpci_account *into, const struct hpci_account *from,
                          const struct hpci_region_setup *setup)
{
    if (from->first_used < into->first_used)
        into->first_used = from->first_used;
    into->calls += from->calls;
    into->unmatched += from->unmatched;
    into->abandoned += from->abandoned + atomic_load_explicit(&from->open, memory_order_relaxed);
    into->recursive |= from->recursive;
    into->uncounted |= from->uncounted;
    for (size_t i = 0; i < setup->words; i++) {
        into->inclusive[i] += from->inclusive[i];
        into->elsewhere[i] += from->elsewhere[i];
    }
    if (from->latest[HPCI_WORD_CLOCK] > into->latest[HPCI_WORD_CLOCK])
        memcpy(into->latest, from->latest, setup->words * sizeof *into->latest);
    for (size_t i = 0; i < setup->columns; i++)
        merge_spread(&into->spreads[i], &from->spreads[i]);
}

int hpci_ledger_merge(struct hpci_ledger *into, const struct hpci_ledger *from,
                      const struct hpci_region_setup *setup)
{
    HPCI_EACH(source, &from->accounts) {
        struct hpci_account *account = hpci_ledger_open_account(into, setup, (*source)->name);
        if (!account)
            return -ENOMEM;
        merge_account(account, *source, setup);
    }
    return 0;
}

void hpci_ledger_free(struct hpci_ledger *ledger)
{
    HPCI_EACH(account, &ledger->accounts)
        free(*account);
    HPCI_ARRAY_FREE(&ledger->accounts);
    hpci_intern_free(&ledger->names);
    *ledger = (struct hpci_ledger){0};
}
