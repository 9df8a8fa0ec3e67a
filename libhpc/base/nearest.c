#include <stdio.h>
#include <string.h>

#include "base/text.h"

enum {
    MOST_EDITS = 8
};

/* Returns the length, or HPCI_NEAREST_SIZE if the name does not fit. */
static size_t fold(char folded[HPCI_NEAREST_SIZE], const char *name)
{
    size_t length = 0;

    for (; length < HPCI_NEAREST_SIZE; length++) {
        folded[length] = (char)(name[length] == '_' ? '-' : hpci_lower(name[length]));
        if (!name[length])
            break;
    }
    return length;
}

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* Insertions, deletions, changes and swaps of neighbours; any number above `allowed` if it takes
 * more. Both texts are folded, and under HPCI_NEAREST_SIZE. Only the cells within `allowed` of the
 * diagonal can be that low, and no row has a lower cell than the row above. */
static size_t edit_distance(const char *a, const char *b, size_t allowed)
{
    uint8_t rows[3][HPCI_NEAREST_SIZE];
    const size_t a_length = strlen(a);
    const size_t b_length = strlen(b);
    size_t lowest = 0;

    memset(rows, (int)allowed + 1, sizeof rows);
    for (size_t j = 0; j <= least(b_length, allowed); j++)
        rows[0][j] = (uint8_t)j;
    for (size_t i = 1; i <= a_length && lowest <= allowed; i++) {
        uint8_t *const row = rows[i % 3];
        const uint8_t *const above = rows[(i + 2) % 3];
        const size_t first = i > allowed ? i - allowed : 1;
        lowest = row[first - 1] = (uint8_t)least(i, allowed + 1);
        for (size_t j = first; j <= least(b_length, i + allowed); j++) {
            size_t cell =
                least(least(row[j - 1], above[j]) + 1, above[j - 1] + (a[i - 1] != b[j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                cell = least(cell, rows[(i + 1) % 3][j - 2] + 1);
            row[j] = (uint8_t)cell;
            lowest = least(lowest, cell);
        }
    }
    return lowest > allowed ? lowest : rows[a_length % 3][b_length];
}

/* A name that only contains the wanted one ranks after every near miss. SIZE_MAX is too far. */
static size_t rank(const char *wanted, const char *name)
{
    char a[HPCI_NEAREST_SIZE] = "", b[HPCI_NEAREST_SIZE] = "";
    const size_t wanted_length = fold(a, wanted);
    const size_t length = fold(b, name);
    const size_t allowed = least(1 + wanted_length / 4, MOST_EDITS);

    if (wanted_length >= HPCI_NEAREST_SIZE || length >= HPCI_NEAREST_SIZE)
        return SIZE_MAX;
    if (length <= wanted_length + allowed && wanted_length <= length + allowed) {
        const size_t distance = edit_distance(a, b, allowed);
        if (distance <= allowed)
            return distance;
    }
    return wanted_length >= 3 && hpci_name_contains(name, wanted) ? allowed + length : SIZE_MAX;
}

void hpci_nearest_offer(struct hpci_nearest *nearest, const char *name)
{
    const size_t distance = rank(nearest->wanted, name);
    size_t at = 0;

    if (distance == SIZE_MAX)
        return;
    for (; at < nearest->count && nearest->best[at].distance <= distance; at++)
        if (strcmp(nearest->best[at].name, name) == 0)
            return;
    if (at == HPCI_NEAREST_COUNT)
        return;
    nearest->count = least(nearest->count + 1, HPCI_NEAREST_COUNT);
    for (size_t i = nearest->count - 1; i > at; i--)
        nearest->best[i] = nearest->best[i - 1];
    memcpy(nearest->best[at].name, name, strlen(name) + 1);
    nearest->best[at].distance = distance;
}

const char *hpci_nearest_hint(struct hpci_nearest *nearest)
{
    char *end = nearest->hint;

    *end = '\0';
    for (size_t i = 0; i < nearest->count; i++) {
        const bool last = i + 1 == nearest->count;
        end = stpcpy(end, i == 0 ? "; did you mean " : last ? " or " : ", ");
        end = mempcpy(end, nearest->best[i].name, strlen(nearest->best[i].name));
        end = stpcpy(end, last ? "?" : "");
    }
    return nearest->hint;
}
