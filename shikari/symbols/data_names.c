#include "shikari/symbols/data_names.h"

#include "base/array.h"
#include "shikari/symbols/c_library.h"
#include "shikari/symbols/contents.h"
#include "shikari/symbols/demangle.h"
#include "shikari/symbols/mapped.h"
#include "shikari/symbols/namer.h"

#include <string.h>

void name_variable(struct hpci_buffer *out, struct code_address where)
{
    const struct symbol *symbol = symbol_table_find(binary_variables(where.binary), where.address);

    if (symbol)
        demangle(out, symbol->name);
    else
        hpci_buffer_text(out, binary_identity(where.binary)->path);
}

static bool starts_with_any(const char *text, const char *const *prefixes)
{
    while (*prefixes && !hpci_starts_with(text, *prefixes))
        prefixes++;
    return *prefixes;
}

bool is_runtime_path(const char *path)
{
    static const char *const names[] = {
        "ld-linux",   "ld-2.",     "libstdc++.",   "libc++.",
        "libc++abi.", "libgcc_s.", "libgfortran.", NULL,
    };

    return is_c_library(path) || starts_with_any(hpci_base_name(path), names);
}

bool is_runtime_library(const struct binary *binary)
{
    return is_runtime_path(binary_identity(binary)->path);
}

/* The templates of the standard libraries of C++ and Rust are compiled into the program. */
static bool is_standard_library(const struct line_frame *frame)
{
    static const char *const prefixes[] = {
        "std::",   "__gnu_cxx::", "operator new", "alloc::", "core::",    "<alloc::",
        "<core::", "<std::",      "__rust_",      "__rdl_",  "__rustc::", NULL,
    };

    return starts_with_any(frame->function, prefixes) ||
           (frame->file &&
            (strstr(frame->file, "/include/c++/") || hpci_starts_with(frame->file, "/rustc/")));
}

/* In a static program, the C library has only its names to go by. */
bool is_runtime_function(const char *function, const char *file)
{
    static const char *const prefixes[] = {"__", "_IO_", "_start", "pthread_", "runtime.", NULL};

    return is_standard_library(&(struct line_frame){.function = function, .file = file}) ||
           starts_with_any(function, prefixes) ||
           (file && strstr(file, "/include/") && strstr(file, "/bits/"));
}

/* Parameters and template arguments do not count: many name std::allocator. */
static bool looks_like_wrapper(const char *function)
{
    int depth = 0;

    for (const char *at = function; *at; at++) {
        depth += (*at == '(' || *at == '<') - (*at == ')' || *at == '>');
        if (depth == 0 &&
            (hpci_name_starts_with(at, "alloc") || hpci_name_starts_with(at, "strdup")))
            return true;
    }
    return false;
}

static void add_without_parameters(struct hpci_buffer *out, const char *function)
{
    const char *at = strrchr(function, ')');

    /* A name may go on, as in (anonymous namespace)::f. */
    if (at && at[1] != '\0' && at[1] != ' ')
        at = NULL;
    for (int depth = 0; at && at > function && (depth += (*at == ')') - (*at == '(')) > 0;)
        at--;
    hpci_buffer_add(out, function,
                    at && at > function ? (size_t)(at - function) : strlen(function));
}

struct callers {
    struct line_frame innermost, first_own, chosen;
};

/* Returns whether the search is over. A function with no symbol may be a wrapper too. */
static bool consider(struct callers *callers, const struct line_frame *frame, bool has_name)
{
    if (!callers->innermost.function)
        callers->innermost = *frame;
    if (is_standard_library(frame))
        return false;
    if (!callers->first_own.function)
        callers->first_own = callers->chosen = *frame;
    if (has_name)
        callers->chosen = *frame;
    return has_name && !looks_like_wrapper(frame->function);
}

static struct callers find_callers(const struct code_address *calls, size_t count)
{
    struct callers callers = {0};
    struct address_name name;

    for (size_t call = 0; call < count; call++) {
        mapped_verify(calls[call].binary);
        name_address(calls[call], &name);
        for (uint32_t i = 0; i < name.depth; i++)
            if (consider(&callers, &name.frames[i], name.has_symbol))
                return callers;
    }
    return callers;
}

void name_allocating_caller(struct hpci_buffer *out, const struct code_address *calls, size_t count)
{
    const struct callers callers = find_callers(calls, count);
    const struct line_frame *frame = callers.chosen.function ? &callers.chosen : &callers.innermost;

    if (callers.first_own.function != callers.chosen.function) {
        add_without_parameters(out, callers.first_own.function);
        hpci_buffer_text(out, " from ");
    }
    add_without_parameters(out, frame->function ? frame->function : "[no stack]");
    if (frame->file && frame->line)
        hpci_buffer_printf(out, " (%s:%u)", hpci_base_name(frame->file), frame->line);
}

void name_own_caller(struct hpci_buffer *out, const struct code_address *calls, size_t count)
{
    struct address_name name;

    for (size_t call = 0; call < count; call++) {
        if (is_runtime_library(calls[call].binary))
            continue;
        if (binary_identity(calls[call].binary)->kind != BINARY_FILE)
            return;
        mapped_verify(calls[call].binary);
        name_address(calls[call], &name);
        for (uint32_t i = 0; i < name.depth; i++) {
            if (is_runtime_function(name.frames[i].function, name.frames[i].file))
                continue;
            if (name.has_symbol)
                add_without_parameters(out, name.frames[i].function);
            return;
        }
    }
}
