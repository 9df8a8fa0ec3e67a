#include "shikari/symbols/demangle.h"

#include "base/array.h"
#include "base/text.h"
#include "shikari/store/memory.h"

#include <ctype.h>
#include <setjmp.h>
#include <string.h>

#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

enum {
    /* Back references let a short symbol stand for an exponentially long name. */
    MAX_NAME_BYTES = 16384,
    MAX_D_BYTES = 1024,
    MAX_D_REFERENCES = 32,
    MAX_SCOPE_COPIES = 32768, /* of 64 bytes each */
};

struct output {
    struct hpci_buffer *text;
    size_t limit;
    jmp_buf too_long;
};

bool is_mangled(const char *symbol)
{
    return symbol[0] == '_' && (symbol[1] == 'Z' || symbol[1] == 'R' ||
                                (symbol[1] == 'D' && isdigit((unsigned char)symbol[2])));
}

static bool starts_with_any(const char *suffix, const char *const *kinds, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (!hpci_starts_with(suffix, kinds[i]))
            continue;
        char next = suffix[strlen(kinds[i])];
        return next == '\0' || next == '.' || (next >= '0' && next <= '9');
    }
    return false;
}

/* The parts of a C++ coroutine have suffixes that are ordinary names in other languages. */
static bool is_clone_suffix(const char *symbol, const char *suffix)
{
    static const char *const kinds[] = {".cold",    ".warm",       ".eh",        ".part.",
                                        ".__part.", ".constprop.", ".isra.",     ".specialized.",
                                        ".argprom", ".memprof.",   ".lto_priv.", ".llvm.",
                                        ".cfi",     ".localalias", ".__uniq.",   ".abi0"};
    static const char *const coroutine_kinds[] = {".resume", ".destroy", ".cleanup"};
    return starts_with_any(suffix, kinds, HPCI_COUNT_OF(kinds)) ||
           (is_mangled(symbol) &&
            starts_with_any(suffix, coroutine_kinds, HPCI_COUNT_OF(coroutine_kinds)));
}

/* Two dots are no suffix, but Rust's older spelling of "::". */
static size_t plain_length(const char *symbol)
{
    size_t length = strcspn(symbol, "@");
    for (size_t i = 1; i < length; i++)
        if (symbol[i] == '.' && symbol[i - 1] != '.' && is_clone_suffix(symbol, symbol + i))
            return i;
    return length ? length : strlen(symbol);
}

static size_t count_of(const char *symbol, const char *part)
{
    size_t count = 0;
    for (; (symbol = strstr(symbol, part)); symbol++)
        count++;
    return count;
}

/* libiberty refuses a symbol over 1,024 bytes, because it works on the stack. Its need grows with
 * the length, and with the templates (I) times the references to their parameters. */
static int cxx_options(const char *symbol)
{
    size_t references = count_of(symbol, "RT") + count_of(symbol, "OT") + count_of(symbol, "RS") +
                        count_of(symbol, "OS");
    bool fits =
        strlen(symbol) <= MAX_NAME_BYTES && count_of(symbol, "I") * references <= MAX_SCOPE_COPIES;
    return DMGL_ANSI | DMGL_RET_DROP | (fits ? DMGL_NO_RECURSE_LIMIT : 0);
}

static void add_utf8(struct hpci_buffer *out, unsigned long code)
{
    int following = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    hpci_buffer_char(out, (char)((following ? 0xff80UL >> following : 0) | code >> 6 * following));
    while (following-- > 0)
        hpci_buffer_char(out, (char)(0x80 | (code >> 6 * following & 0x3f)));
}

/* Appends what the text begins with, and returns the rest. */
static const char *take_rust_character(struct hpci_buffer *out, const char *text)
{
    static const char *const escapes[][2] = {{"..", "::"},  {"$LT$", "<"}, {"$GT$", ">"},
                                             {"$LP$", "("}, {"$RP$", ")"}, {"$RF$", "&"},
                                             {"$BP$", "*"}, {"$SP$", "@"}, {"$C$", ","}};
    for (size_t i = 0; i < HPCI_COUNT_OF(escapes); i++)
        if (hpci_starts_with(text, escapes[i][0])) {
            hpci_buffer_text(out, escapes[i][1]);
            return text + strlen(escapes[i][0]);
        }
    char *end = NULL;
    unsigned long code = hpci_starts_with(text, "$u") ? strtoul(text + 2, &end, 16) : 0;
    if (code >= ' ' && code < HPCI_BAD_UTF8 && *end == '$') {
        add_utf8(out, code);
        return end + 1;
    }
    hpci_buffer_char(out, *text);
    return text + 1;
}

/* In Rust's older scheme, libiberty leaves a name as it is from its first non-ASCII letter on. */
static void finish_rust_escapes(struct hpci_buffer *out, size_t start)
{
    const char *first = strstr(hpci_buffer_string(out) + start, "$u");
    if (!first)
        return;
    char *rest = new_copy(first, strlen(first) + 1, 1);
    hpci_buffer_truncate(out, (size_t)(first - out->data));
    for (const char *at = rest; *at;)
        at = take_rust_character(out, at);
    free(rest);
}

/* libiberty's callback interface keeps its state on the stack, so it may be left by a jump. */
static void collect(const char *piece, size_t size, void *context)
{
    struct output *output = context;
    if (output->text->size + size > output->limit)
        longjmp(output->too_long, 1);
    hpci_buffer_add(output->text, piece, size);
}

static bool try_demangler(struct hpci_buffer *out, const char *symbol, int options,
                          int (*demangler)(const char *, int, demangle_callbackref, void *))
{
    const size_t start = out->size;
    struct output output = {.text = out, .limit = start + MAX_NAME_BYTES};
    if (setjmp(output.too_long) == 0) {
        if (demangler(symbol, options, collect, &output))
            return true;
    }
    hpci_buffer_truncate(out, start);
    return false;
}

/* D's demangler cannot be stopped, so it gets no symbol with many back references (Q). */
static bool try_d(struct hpci_buffer *out, const char *symbol)
{
    if (strlen(symbol) > MAX_D_BYTES || count_of(symbol, "Q") > MAX_D_REFERENCES)
        return false;
    char *name = dlang_demangle(symbol, 0);
    bool fits = name && strlen(name) <= MAX_NAME_BYTES;
    if (fits)
        hpci_buffer_text(out, name);
    free(name);
    return fits;
}

/* Rust's older scheme is valid C++ too, with a hash at its end. */
static bool try_demanglers(struct hpci_buffer *out, const char *symbol)
{
    const size_t start = out->size;
    if (!try_demangler(out, symbol, 0, rust_demangle_callback))
        return try_demangler(out, symbol, DMGL_PARAMS | cxx_options(symbol),
                             cplus_demangle_v3_callback) ||
               try_d(out, symbol);
    finish_rust_escapes(out, start);
    return true;
}

void demangle(struct hpci_buffer *out, const char *symbol)
{
    size_t length = plain_length(symbol);
    char *plain = new_zeroed(length + 1, 1);
    memcpy(plain, symbol, length);
    if (plain[0] != '_' || !try_demanglers(out, plain))
        hpci_buffer_text(out, plain);
    free(plain);
}
