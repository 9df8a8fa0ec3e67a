#include "shikari/read/analyze/keys.h"

#include "cli/exit.h"
#include "shikari/store/memory.h"

#include <stdlib.h>

uint32_t keys_add(struct keys *keys, uint32_t a, uint32_t b, uint32_t c)
{
    const struct key key = {{a, b, c}};
    keys->index.entry_size = keys->index.key_size = sizeof key;
    uint32_t id = index_find(&keys->index, keys->all.items, keys->all.count, &key);
    if (id == keys->all.count)
        or_die(HPCI_PUSH(&keys->all, key));
    return id;
}

void keys_free(struct keys *keys)
{
    index_free(&keys->index);
    free(keys->all.items);
    *keys = (struct keys){0};
}

uint32_t *first_binary_of_each_name(const struct catalog *catalog)
{
    struct index index = {.entry_size = sizeof(char *), .key_size = INDEX_STRING_KEY};
    const char **names = NEW_ARRAY(const char *, catalog->binaries.count);
    uint32_t *first = NEW_ARRAY(uint32_t, catalog->binaries.count);
    for (uint32_t i = 0; i < catalog->binaries.count; i++) {
        names[i] = catalog_library(catalog, i);
        first[i] = index_find(&index, names, i, &names[i]);
    }
    index_free(&index);
    free((void *)names);
    return first;
}

uint32_t *first_function_of_each_site(const struct catalog *catalog)
{
    struct index index = {.entry_size = sizeof(struct key), .key_size = sizeof(struct key)};
    struct key *keys = NEW_ARRAY(struct key, catalog->functions.count);
    uint32_t *library = first_binary_of_each_name(catalog);
    for (uint32_t i = 0; i < catalog->functions.count; i++) {
        const struct function *function = &catalog->functions.items[i];
        /* An offset means nothing in another build. */
        bool is_offset = function->flags & FUNCTION_UNNAMED;
        keys[i] = (struct key){{is_offset ? function->binary : library[function->binary],
                                function->name, function->file}};
    }
    uint32_t *first = NEW_ARRAY(uint32_t, catalog->sites.count);
    for (uint32_t i = 0; i < catalog->sites.count; i++)
        first[i] = index_find(&index, keys, catalog->functions.count,
                              &keys[catalog->sites.items[i].function]);
    index_free(&index);
    free(library);
    free(keys);
    return first;
}
