#include "shikari/read/browse/cursor.h"

#include "shikari/read/browse/screen.h"

#include <sys/param.h>

static int64_t distance_for(const struct cursor *cursor, int key)
{
    switch (key) {
    case KEY_UP:
    case 'k':
        return -1;
    case KEY_DOWN:
    case 'j':
        return 1;
    case KEY_PPAGE:
        return -(int64_t)cursor->page;
    case KEY_NPAGE:
        return cursor->page;
    case KEY_HOME:
        return -(int64_t)UINT32_MAX;
    case KEY_END:
        return UINT32_MAX;
    default:
        return 0;
    }
}

bool cursor_take_key(struct cursor *cursor, uint32_t count, int key)
{
    int64_t distance = distance_for(cursor, key);

    cursor->row = (uint32_t)MAX(MIN(cursor->row + distance, (int64_t)count - 1), 0);
    return distance != 0;
}

void cursor_show(struct cursor *cursor, uint32_t count, int height)
{
    int64_t page = MAX(height, 1), row = cursor->row, first = cursor->first_shown;

    if (row < first - 1 || row > first + page)
        first = row - page / 2;
    first = MAX(MIN(first, row), row - page + 1);
    cursor->first_shown = (uint32_t)MAX(MIN(first, count - page), 0);
    cursor->page = (uint32_t)page;
}
