#include "shikari/symbols/line_index.h"

#include "base/array.h"
#include "cli/exit.h"
#include "shikari/store/memory.h"
#include "shikari/symbols/attribute.h"
#include "shikari/symbols/demangle.h"
#include "shikari/symbols/source_path.h"
#include "shikari/symbols/split_unit.h"

#include <dwarf.h>
#include <string.h>

enum {
    MAX_NESTING = 512, /* of DWARF entries; what lies deeper is ignored */
    NO_SCOPE = UINT32_MAX,
};

/* A function, or an inlined call of one. */
struct scope {
    Dwarf_Die entry;
    uint32_t caller; /* the scope that it was inlined into, or NO_SCOPE */
    bool is_described;
    struct line_frame function; /* with the place of the inlined call as its file and line */
};

struct unit {
    Dwarf_Die entry;
    bool is_indexed;
    HPCI_ARRAY32(struct scope) scopes; /* callers come before what is inlined into them */
    struct symbol_table ranges;        /* the rank is the index of the scope */
};

struct line_index {
    struct binary *binary;
    const struct elf_file *file;
    Dwarf *dwarf;
    HPCI_ARRAY32(struct unit) units;
    struct symbol_table ranges; /* the rank is the index of the unit */
    struct hpci_map paths;      /* from libdw's string to the kept one */
    struct hpci_buffer scratch;
};

/* Linkers leave the entries of discarded code at address 0. */
static bool add_ranges(struct symbol_table *table, Dwarf_Die *entry, uint32_t rank)
{
    const uint32_t before = table->symbols.count;
    Dwarf_Addr base;
    Dwarf_Addr start;
    Dwarf_Addr end;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(entry, at, &base, &start, &end)) > 0;)
        if (start > 1 && end > start)
            symbol_table_add(table, (struct symbol){.start = start, .end = end, .rank = rank});
    return table->symbols.count > before;
}

/* clang and rustc write no .debug_aranges, so the units themselves are asked. */
struct line_index *line_index_new(struct binary *binary, const struct elf_file *file, Dwarf *dwarf)
{
    struct line_index *index = NEW_ARRAY(struct line_index, 1);
    index->binary = binary;
    index->file = file;
    index->dwarf = dwarf;
    Dwarf_Die entry;
    uint8_t type;
    for (Dwarf_CU *unit = NULL;
         dwarf_get_units(dwarf, unit, &unit, NULL, &type, &entry, NULL) == 0;)
        if ((type == DW_UT_compile || type == DW_UT_skeleton) &&
            add_ranges(&index->ranges, &entry, index->units.count))
            or_die(HPCI_PUSH(&index->units, (struct unit){.entry = entry}));
    symbol_table_sort(&index->ranges);
    return index;
}

void line_index_free(struct line_index *index)
{
    if (!index)
        return;
    for (uint32_t i = 0; i < index->units.count; i++) {
        free(index->units.items[i].scopes.items);
        symbol_table_free(&index->units.items[i].ranges);
    }
    free(index->units.items);
    symbol_table_free(&index->ranges);
    hpci_map_free(&index->paths);
    hpci_buffer_free(&index->scratch);
    free(index);
}

static bool may_hold_functions(int tag)
{
    return tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine ||
           tag == DW_TAG_lexical_block || tag == DW_TAG_namespace || tag == DW_TAG_module ||
           tag == DW_TAG_class_type || tag == DW_TAG_structure_type || tag == DW_TAG_union_type ||
           tag == DW_TAG_enumeration_type || tag == DW_TAG_try_block || tag == DW_TAG_catch_block;
}

static void index_children(struct unit *unit, Dwarf_Die *parent, uint32_t around, int nesting)
{
    Dwarf_Die entry;
    if (nesting > MAX_NESTING || dwarf_child(parent, &entry) != 0)
        return;
    do {
        int tag = dwarf_tag(&entry);
        bool is_inlined = tag == DW_TAG_inlined_subroutine && around != NO_SCOPE;
        uint32_t inner = tag == DW_TAG_subprogram ? NO_SCOPE : around;
        if ((is_inlined || tag == DW_TAG_subprogram) &&
            add_ranges(&unit->ranges, &entry, unit->scopes.count)) {
            struct scope scope = {.entry = entry, .caller = inner};
            inner = unit->scopes.count;
            or_die(HPCI_PUSH(&unit->scopes, scope));
        }
        if (may_hold_functions(tag))
            index_children(unit, &entry, inner, nesting + 1);
    } while (dwarf_siblingof(&entry, &entry) == 0);
}

static struct unit *unit_at(struct line_index *index, uint64_t address)
{
    const struct symbol *range = symbol_table_find(&index->ranges, address);
    if (!range)
        return NULL;
    struct unit *unit = &index->units.items[range->rank];
    if (unit->is_indexed)
        return unit;
    unit->is_indexed = true;
    Dwarf_Die top = split_unit_or_own(index->binary, index->file, &unit->entry);
    index_children(unit, &top, NO_SCOPE, 0);
    symbol_table_sort(&unit->ranges);
    return unit;
}

static const char *keep_scratch(struct line_index *index)
{
    const char *kept = binaries_keep(index->binary->set, hpci_buffer_string(&index->scratch));
    hpci_buffer_truncate(&index->scratch, 0);
    return kept;
}

static const char *keep_path(struct line_index *index, Dwarf_Die *unit, const char *file)
{
    if (!file || strcmp(file, "???") == 0)
        return NULL;
    uint64_t *kept = hpci_map_slot(&index->paths, (uintptr_t)file);
    if (!kept)
        die_out_of_memory();
    if (!*kept) {
        source_path_join(&index->scratch, attribute_text(unit, DW_AT_comp_dir), file);
        *kept = (uintptr_t)keep_scratch(index);
    }
    return (const char *)(uintptr_t)*kept;
}

/* The number counts in the unit that holds the attribute. dwarf_decl_file() will not do: it
 * rejects file 0, which DWARF 5 allows and clang uses. */
static const char *file_of(struct line_index *index, Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number;
    Dwarf_Die unit;
    Dwarf_Files *files;
    if (dwarf_formudata(attribute_find(entry, name, &attribute), &number) != 0 ||
        !dwarf_cu_die(attribute.cu, &unit, NULL, NULL, NULL, NULL, NULL, NULL) ||
        dwarf_getsrcfiles(&unit, &files, NULL) != 0)
        return NULL;
    return keep_path(index, &unit, dwarf_filesrc(files, number, NULL, NULL));
}

/* A linkage name that is not mangled is an alias, such as glibc's __GI_ names. */
static const char *function_name(struct line_index *index, Dwarf_Die *entry)
{
    const char *linked = attribute_text(entry, DW_AT_linkage_name);
    if (!linked)
        linked = attribute_text(entry, DW_AT_MIPS_linkage_name);
    if (linked && is_mangled(linked)) {
        demangle(&index->scratch, linked);
        return keep_scratch(index);
    }
    const char *name = attribute_text(entry, DW_AT_name);
    return name ? binaries_keep(index->binary->set, name) : NULL;
}

static const struct line_frame *describe(struct line_index *index, struct scope *scope)
{
    if (!scope->is_described) {
        scope->is_described = true;
        scope->function = (struct line_frame){
            .function = function_name(index, &scope->entry),
            .file = file_of(index, &scope->entry, DW_AT_call_file),
            .line = attribute_number(&scope->entry, DW_AT_call_line),
            .definition_file = file_of(index, &scope->entry, DW_AT_decl_file),
            .definition_line = attribute_number(&scope->entry, DW_AT_decl_line),
        };
    }
    return &scope->function;
}

static struct line_frame line_at(struct line_index *index, struct unit *unit, uint64_t address)
{
    Dwarf_Line *row = dwarf_getsrc_die(&unit->entry, address);
    int line = 0;
    if (!row || dwarf_lineno(row, &line) != 0)
        return (struct line_frame){0};
    return (struct line_frame){.file =
                                   keep_path(index, &unit->entry, dwarf_linesrc(row, NULL, NULL)),
                               .line = (uint32_t)line};
}

/* In a function with too many inlined calls for the table to search, the innermost scope is the one
 * that starts last before the address, or one around that. */
static uint32_t scope_at(struct unit *unit, uint64_t address)
{
    const struct symbol *range = symbol_table_find(&unit->ranges, address);
    if (range)
        return range->rank;
    range = symbol_table_last_up_to(&unit->ranges, address);
    uint32_t scope = range ? range->rank : NO_SCOPE;
    while (scope != NO_SCOPE && dwarf_haspc(&unit->scopes.items[scope].entry, address) <= 0)
        scope = unit->scopes.items[scope].caller;
    return scope;
}

uint32_t line_index_frames_at(struct line_index *index, uint64_t address, struct line_frame *frames)
{
    struct unit *unit = unit_at(index, address);
    if (!unit)
        return 0;
    struct line_frame place = line_at(index, unit, address);
    uint32_t depth = 0;
    for (uint32_t at = scope_at(unit, address); at != NO_SCOPE;
         at = unit->scopes.items[at].caller) {
        const struct line_frame *function = describe(index, &unit->scopes.items[at]);
        /* Past the limit the middle is dropped, so that the last is still the real function. */
        if (depth == INLINE_DEPTH_MAX)
            depth--;
        frames[depth] = *function;
        frames[depth].file = place.file;
        frames[depth++].line = place.line;
        place = *function;
    }
    if (depth == 0 && place.file)
        frames[depth++] = place;
    return depth;
}

static uint64_t next_row(struct unit *unit, uint64_t address)
{
    Dwarf_Lines *rows;
    size_t high;
    if (dwarf_getsrclines(&unit->entry, &rows, &high) != 0)
        return UINT64_MAX;
    uint64_t next = UINT64_MAX;
    for (size_t low = 0; low < high;) {
        size_t middle = low + (high - low) / 2;
        Dwarf_Addr start = 0;
        dwarf_lineaddr(dwarf_onesrcline(rows, middle), &start);
        if (start > address) {
            next = start;
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    return next;
}

uint64_t line_index_next_change(struct line_index *index, uint64_t address)
{
    struct unit *unit = unit_at(index, address);
    if (!unit)
        return symbol_table_next_start(&index->ranges, address);
    uint64_t next = next_row(unit, address);
    uint64_t scope_start = symbol_table_next_start(&unit->ranges, address);
    const struct symbol *range = symbol_table_find(&unit->ranges, address);
    if (range && range->end < next)
        next = range->end;
    return scope_start < next ? scope_start : next;
}

struct variable_tables {
    struct symbol_table *plain, *per_thread;
};

/* DWARF 5 and split files give an index into the unit's table of addresses. */
static bool operand_of(Dwarf_Attribute *location, const Dwarf_Op *step, Dwarf_Addr *value)
{
    Dwarf_Attribute entry;
    *value = step->number;
    if (step->atom == DW_OP_addrx || step->atom == DW_OP_GNU_addr_index)
        return dwarf_getlocation_attr(location, step, &entry) == 0 &&
               dwarf_formaddr(&entry, value) == 0;
    if (step->atom == DW_OP_constx || step->atom == DW_OP_GNU_const_index)
        return dwarf_getlocation_attr(location, step, &entry) == 0 &&
               dwarf_formudata(&entry, value) == 0;
    return step->atom == DW_OP_addr || step->atom == DW_OP_const8u || step->atom == DW_OP_const4u;
}

static void add_variable(struct line_index *index, Dwarf_Die *entry, struct variable_tables tables)
{
    Dwarf_Attribute location;
    Dwarf_Op *steps;
    size_t count;
    Dwarf_Addr start;
    if (dwarf_getlocation(dwarf_attr(entry, DW_AT_location, &location), &steps, &count) != 0 ||
        count == 0 || !operand_of(&location, steps, &start))
        return;
    bool is_tls = count == 2 && (steps[1].atom == DW_OP_form_tls_address ||
                                 steps[1].atom == DW_OP_GNU_push_tls_address);
    /* clang puts variables together, and then adds an offset to the address of the first. */
    if (count == 2 && steps[1].atom == DW_OP_plus_uconst)
        start += steps[1].number;
    else if (count > 1 && !is_tls)
        return;
    const char *file = file_of(index, entry, DW_AT_decl_file);
    if (file)
        symbol_table_add(is_tls ? tables.per_thread : tables.plain,
                         (struct symbol){.start = start,
                                         .end = start + 1,
                                         .name = file,
                                         .rank = attribute_number(entry, DW_AT_decl_line)});
}

static void add_variables(struct line_index *index, Dwarf_Die *parent,
                          struct variable_tables tables, int nesting)
{
    Dwarf_Die entry;
    if (nesting > MAX_NESTING || dwarf_child(parent, &entry) != 0)
        return;
    do {
        int tag = dwarf_tag(&entry);
        if (tag == DW_TAG_variable)
            add_variable(index, &entry, tables);
        else if (may_hold_functions(tag))
            add_variables(index, &entry, tables, nesting + 1);
    } while (dwarf_siblingof(&entry, &entry) == 0);
}

/* A unit with no code is not in the index, but may well have variables. */
void line_index_read_variables(struct line_index *index, struct symbol_table *variables,
                               struct symbol_table *thread_locals)
{
    Dwarf_Die entry;
    uint8_t type;
    for (Dwarf_CU *unit = NULL;
         dwarf_get_units(index->dwarf, unit, &unit, NULL, &type, &entry, NULL) == 0;) {
        if (type != DW_UT_compile && type != DW_UT_skeleton)
            continue;
        Dwarf_Die top = split_unit_or_own(index->binary, index->file, &entry);
        add_variables(index, &top, (struct variable_tables){variables, thread_locals}, 0);
    }
    symbol_table_sort(variables);
    symbol_table_sort(thread_locals);
}
