#include "shikari/record/preload/objects.h"

#include <link.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

struct visitor {
    void (*visit)(const struct object *object, void *context);
    void *context;
};

static uint64_t dynamic_value(const struct object *object, int64_t tag)
{
    for (const Elf64_Dyn *entry = object->dynamic; entry && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag)
            return entry->d_un.d_val;
    return 0;
}

/* The loader has added the base already, unless the section is read-only. */
static const void *dynamic_table(const struct object *object, int64_t tag)
{
    const uint64_t value = dynamic_value(object, tag);

    return (const void *)(!value || range_holds(object->extent, value) ? value
                                                                       : value + object->base);
}

static int describe(struct dl_phdr_info *info, size_t size, void *argument)
{
    const struct visitor *const visitor = argument;
    struct object object = {.path = *info->dlpi_name ? info->dlpi_name
                                                     : (const char *)getauxval(AT_EXECFN),
                            .base = info->dlpi_addr,
                            .segments = info->dlpi_phdr,
                            .segments_end = info->dlpi_phdr + info->dlpi_phnum};

    (void)size;
    for (const Elf64_Phdr *at = object.segments; at < object.segments_end; at++) {
        if (at->p_type == PT_DYNAMIC)
            object.dynamic = (const Elf64_Dyn *)(object.base + at->p_vaddr);
        if (at->p_type == PT_LOAD && !object.extent.size)
            object.extent.start = object.base + at->p_vaddr;
        if (at->p_type == PT_LOAD)
            object.extent.size = object.base + at->p_vaddr + at->p_memsz - object.extent.start;
    }
    object.symbols = dynamic_table(&object, DT_SYMTAB);
    object.names = dynamic_table(&object, DT_STRTAB);
    object.gnu_hash = dynamic_table(&object, DT_GNU_HASH);
    object.hash = dynamic_table(&object, DT_HASH);
    visitor->visit(&object, visitor->context);
    return 0;
}

void objects_each(void (*visit)(const struct object *object, void *context), void *context)
{
    dl_iterate_phdr(describe, &(struct visitor){visit, context});
}

static void keep_if_holding(const struct object *object, void *context)
{
    struct object *const found = context;

    if (!found->extent.size && range_holds(object->extent, found->extent.start))
        *found = *object;
}

struct object object_at(const void *address)
{
    struct object found = {.extent.start = (uint64_t)address};

    objects_each(keep_if_holding, &found);
    return found;
}

struct symbol_span {
    uint32_t first, end;
};

/* The symbols among which the name must be: its bucket of the GNU hash table, or else all. */
static struct symbol_span candidates(const struct object *object, const char *name)
{
    const uint32_t *const table = object->gnu_hash;
    uint32_t hash = 5381;

    if (!table || !table[0])
        return (struct symbol_span){0, object->hash ? object->hash[1] : 0};
    while (*name)
        hash = hash * 33 + (uint8_t)*name++;
    const uint32_t *const buckets = table + 4 + 2 * (size_t)table[2];
    const uint32_t *const chains = buckets + table[0];
    struct symbol_span span = {buckets[hash % table[0]], buckets[hash % table[0]]};
    while (span.first && !(chains[span.end++ - table[1]] & 1))
        continue;
    return span;
}

static void *function_if_named(const struct object *object, uint32_t index, const char *name)
{
    const Elf64_Sym *const symbol = &object->symbols[index];
    const bool matches = symbol->st_shndx != SHN_UNDEF &&
                         ELF64_ST_TYPE(symbol->st_info) == STT_FUNC &&
                         strcmp(object->names + symbol->st_name, name) == 0;

    return matches ? (void *)(object->base + symbol->st_value) : NULL;
}

void *object_function(const struct object *object, const char *name)
{
    void *function = NULL;

    for (struct symbol_span at = candidates(object, name); !function && at.first < at.end;)
        function = function_if_named(object, at.first++, name);
    return function;
}

void object_each_reference(const struct object *object,
                           void (*visit)(const struct object *object, const char *name,
                                         const uint64_t *word))
{
    static const int64_t tags[][2] = {{DT_RELA, DT_RELASZ}, {DT_JMPREL, DT_PLTRELSZ}};

    for (size_t i = 0; i < 2; i++) {
        const Elf64_Rela *const table = dynamic_table(object, tags[i][0]);
        const size_t count = table ? dynamic_value(object, tags[i][1]) / sizeof *table : 0;
        /* Those that name no symbol come first, and are by far the most. */
        for (size_t at = i ? 0 : dynamic_value(object, DT_RELACOUNT); at < count; at++)
            if (ELF64_R_SYM(table[at].r_info) && table[at].r_offset % sizeof(uint64_t) == 0)
                visit(object,
                      object->names + object->symbols[ELF64_R_SYM(table[at].r_info)].st_name,
                      (const uint64_t *)(object->base + table[at].r_offset));
    }
}

static int protection_at(const struct object *object, uint64_t address, uint64_t page_mask)
{
    int protection = PROT_READ;

    for (const Elf64_Phdr *at = object->segments; at < object->segments_end; at++) {
        const uint64_t start = object->base + at->p_vaddr;
        const uint64_t end = start + at->p_memsz;
        if (at->p_type == PT_GNU_RELRO && address >= (start & page_mask) &&
            address < (end & page_mask))
            return PROT_READ;
        if (at->p_type == PT_LOAD && address >= start && address < end)
            protection |=
                (at->p_flags & PF_W ? PROT_WRITE : 0) | (at->p_flags & PF_X ? PROT_EXEC : 0);
    }
    return protection;
}

/* Gives the pages that hold the range their own protection, plus `more`. */
static bool protect(const struct object *object, struct address_range range, int more)
{
    const uint64_t page_mask = -(uint64_t)getpagesize();
    const uint64_t first = range.start & page_mask;

    return mprotect((void *)first, range.start + range.size - first,
                    protection_at(object, range.start, page_mask) | more) == 0;
}

void object_write(const struct object *object, const void *word, uint64_t value)
{
    const struct address_range range = {(uint64_t)word, sizeof value};

    if (!object->extent.size || !protect(object, range, PROT_WRITE))
        return;
    *(volatile uint64_t *)word = value;
    protect(object, range, 0);
}

/* No entry gives the size of the symbol table, so this is the rest of its segment. */
static struct address_range symbol_range(const struct object *object)
{
    const uint64_t start = (uint64_t)object->symbols;

    for (const Elf64_Phdr *at = object->segments; at < object->segments_end; at++) {
        const struct address_range segment = {object->base + at->p_vaddr, at->p_memsz};
        if (at->p_type == PT_LOAD && range_holds(segment, start))
            return (struct address_range){start, segment.start + segment.size - start};
    }
    return (struct address_range){0};
}

/* A name has a symbol for each of its versions. */
void object_redirect(struct object *object, const char *name, const void *function,
                     const void *replacement)
{
    for (struct symbol_span at = candidates(object, name); at.first < at.end; at.first++) {
        if (!function || function_if_named(object, at.first, name) != function)
            continue;
        object->unlocked = object->unlocked || protect(object, symbol_range(object), PROT_WRITE);
        if (object->unlocked)
            ((Elf64_Sym *)object->symbols)[at.first].st_value =
                (uint64_t)replacement - object->base;
    }
}

void object_lock(struct object *object)
{
    if (object->unlocked)
        protect(object, symbol_range(object), 0);
    object->unlocked = false;
}
