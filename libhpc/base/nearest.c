#include <stdio.h>
#include <string.h>

#include "base/text.h"

static char fold(char character)
{
    return (char)(character == '_' ? '-' : hpci_lower(character));
}

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* Insertions, deletions, changes and swaps of neighbours. Both are under HPCI_NEAREST_SIZE. */
static size_t edit_distance(const char *a, const char *b)
{
    size_t rows[3][HPCI_NEAREST_SIZE] = {{0}};
    const size_t a_length = strlen(a);
    const size_t b_length = strlen(b);

    for (size_t j = 0; j <= b_length; j++)
        rows[0][j] = j;
    for (size_t i = 1; i <= a_length; i++) {
        size_t *const row = rows[i % 3];
        const size_t *const above = rows[(i + 2) % 3];
        row[0] = i;
        for (size_t j = 1; j <= b_length; j++) {
            row[j] = least(least(row[j - 1], above[j]) + 1,
                           above[j - 1] + (fold(a[i - 1]) != fold(b[j - 1])));
            if (i > 1 && j > 1 && fold(a[i - 1]) == fold(b[j - 2]) &&
                fold(a[i - 2]) == fold(b[j - 1]))
                row[j] = least(row[j], rows[(i + 1) % 3][j - 2] + 1);
        }
    }
    return rows[a_length % 3][b_length];
}

/* A name that only contains the wanted one ranks after every near miss. SIZE_MAX is too far. */
static size_t rank(const char *wanted, const char *name)
{
    const size_t wanted_length = strlen(wanted);
    const size_t length = strlen(name);
    const size_t allowed = 1 + wanted_length / 4;

    if (wanted_length >= HPCI_NEAREST_SIZE || length >= HPCI_NEAREST_SIZE)
        return SIZE_MAX;
    if (length <= wanted_length + allowed && wanted_length <= length + allowed) {
        const size_t distance = edit_distance(wanted, name);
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
