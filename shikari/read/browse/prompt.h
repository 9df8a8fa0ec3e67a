/* A line of text being typed. */
#ifndef SHIKARI_READ_BROWSE_PROMPT_H
#define SHIKARI_READ_BROWSE_PROMPT_H

struct prompt {
    char text[256];
};

/* Adds a byte, or takes back a character (Backspace) or all of them (Ctrl-U). */
void prompt_take_key(struct prompt *prompt, int key);
void prompt_draw(const struct prompt *prompt, const char *question, int row);

#endif
