#include "shikari/read/browse/prompt.h"

#include "shikari/read/browse/screen.h"

#include <limits.h>
#include <string.h>

enum {
    CONTROL_U = 'U' - '@'
};

static bool continues_character(char byte)
{
    return (byte & 0xc0) == 0x80;
}

void prompt_take_key(struct prompt *prompt, int key)
{
    size_t size = strlen(prompt->text);

    if (key == CONTROL_U) {
        size = 0;
    } else if (key == KEY_BACKSPACE) {
        while (size > 0 && continues_character(prompt->text[--size]))
            continue;
    } else if (key >= ' ' && key <= UCHAR_MAX && size + 1 < sizeof prompt->text) {
        prompt->text[size++] = (char)key;
    }
    prompt->text[size] = '\0';
}

void prompt_draw(const struct prompt *prompt, const char *question, int row)
{
    screen_row(row, A_NORMAL);
    screen_text(question, A_BOLD);
    screen_text(prompt->text, A_NORMAL);
    screen_text(" ", A_REVERSE);
}
