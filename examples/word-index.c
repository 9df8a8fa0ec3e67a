/* A small job with phases, for `./bootstrap demo`: makes words, waits as if for a disk, sorts them
 * and counts the distinct ones. */
#include <err.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    WORDS = 1500000,
    WORD_SIZE = 48
};

static char *make_word(uint32_t number)
{
    char *const word = malloc(WORD_SIZE);

    if (!word)
        err(1, "malloc");
    snprintf(word, WORD_SIZE, "word-%u", number * 2654435761U % 1000003);
    return word;
}

static void wait_for_input(void)
{
    for (int i = 0; i < 200; i++)
        usleep(1500);
}

static int compare_words(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static void sort_words(char **words)
{
    qsort(words, WORDS, sizeof *words, compare_words);
}

static size_t count_distinct(char *const *words)
{
    size_t count = 1;

    for (size_t i = 1; i < WORDS; i++)
        count += strcmp(words[i - 1], words[i]) != 0;
    return count;
}

int main(void)
{
    static char *words[WORDS];

    for (uint32_t i = 0; i < WORDS; i++)
        words[i] = make_word(i);
    wait_for_input();
    sort_words(words);
    return count_distinct(words) > 1 ? 0 : 1;
}
