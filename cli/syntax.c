#include "cli/syntax.h"

#include "base/text.h"
#include "cli/exit.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *cli_habit_advice(const struct cli_habit *habits, const char *word)
{
    for (; habits && habits->word; habits++)
        if (strcmp(habits->word, word) == 0)
            return habits->advice;
    return NULL;
}

static _Noreturn void list_options(const struct cli_syntax *syntax)
{
    for (const struct option *option = syntax->options; option->name; option++)
        printf("--%s\n", option->name);
    exit(finish_stdout(EXIT_SUCCESS));
}

static int refuse_unknown(const struct cli_syntax *syntax, const char *name)
{
    const char *const advice = cli_habit_advice(syntax->habits, name);
    struct hpci_nearest nearest = {.wanted = name};
    char known[HPCI_NEAREST_SIZE];

    if (advice)
        return hpci_fail(EINVAL, "there is no option %s; %s", name, advice);
    for (const struct option *option = syntax->options; option->name && name[1] == '-'; option++) {
        snprintf(known, sizeof known, "--%s", option->name);
        hpci_nearest_offer(&nearest, known);
    }
    if (nearest.count)
        return hpci_fail(EINVAL, "there is no option %s%s", name, hpci_nearest_hint(&nearest));
    return hpci_fail(EINVAL, "there is no option %s; see `%s --help`", name, syntax->command);
}

static const struct option *find_option(const struct cli_syntax *syntax, const char *name)
{
    for (const struct option *option = syntax->options; option->name; option++)
        if (strcmp(option->name, name + 2) == 0)
            return option;
    return NULL;
}

/* `key` is what getopt_long made of the word. */
static int check_long(const struct cli_syntax *syntax, const char *word, int key)
{
    char name[HPCI_NEAREST_SIZE];

    snprintf(name, sizeof name, "%.*s", (int)strcspn(word, "="), word);
    if (strcmp(word, "--list-options") == 0)
        list_options(syntax);
    if (!find_option(syntax, name))
        return refuse_unknown(syntax, name);
    return key == '?' ? hpci_fail(EINVAL, "%s takes no value", name) : 0;
}

int cli_next_option(const struct cli_syntax *syntax, int argc, char **argv)
{
    const int before = optind;
    int index = -1;
    const int key = getopt_long(argc, argv, syntax->letters, syntax->options, &index);

    if (key == -1)
        return 0;
    /* Within a cluster such as -xq, optind stays, and the word before it is an earlier option's. */
    const char *const word = argv[optind - 1 - (optarg == argv[optind - 1])];
    const bool failed = key == '?' || key == ':';
    const bool is_long = index >= 0 || (failed && optind != before && hpci_starts_with(word, "--"));

    if (is_long && check_long(syntax, word, key) < 0)
        return -EINVAL;
    if (key == ':')
        return hpci_fail(EINVAL, "%s needs a value; see `%s --help`", word, syntax->command);
    return key == '?' ? refuse_unknown(syntax, (char[]){'-', (char)optopt, '\0'}) : key;
}
