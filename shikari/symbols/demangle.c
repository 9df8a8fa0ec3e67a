#include "shikari/symbols/demangle.h"

#include "base/array.h"
#include "base/text.h"
#include "shikari/store/memory.h"

#include <setjmp.h>
#include <string.h>

#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

enum {
    /* Back references let a short symbol stand for an exponentially long name. */
    MAX_NAME_BYTES = 16384
};

struct output {
    struct hpci_buffer *text;
    size_t limit;
    jmp_buf too_long;
};

static bool is_clone_suffix(const char *suffix)
{
    static const char *const kinds[] = {".cold",       ".part.",     ".constprop.",
                                        ".isra.",      ".lto_priv.", ".llvm.",
                                        ".localalias", ".__uniq.",   ".abi0"};
    for (size_t i = 0; i < HPCI_COUNT_OF(kinds); i++) {
        if (!hpci_starts_with(suffix, kinds[i]))
            continue;
        char next = suffix[strlen(kinds[i])];
        return next == '\0' || next == '.' || (next >= '0' && next <= '9');
    }
    return false;
}

static size_t plain_length(const char *symbol)
{
    size_t length = strcspn(symbol, "@");
    for (size_t i = 1; i < length; i++)
        if (symbol[i] == '.' && is_clone_suffix(symbol + i))
            return i;
    return length ? length : strlen(symbol);
}

/* libiberty's callback interface keeps its state on the stack, so it may be left by a jump. */
static void collect(const char *piece, size_t size, void *context)
{
    struct output *output = context;
    if (output->text->size + size > output->limit)
        longjmp(output->too_long, 1);
    hpci_buffer_add(output->text, piece, size);
}

static bool try_demanglers(struct hpci_buffer *out, const char *symbol)
{
    const size_t start = out->size;
    struct output output = {.text = out, .limit = start + MAX_NAME_BYTES};
    if (setjmp(output.too_long) == 0) {
        /* Rust's older scheme is valid C++ too, with a hash at its end. */
        if (rust_demangle_callback(symbol, 0, collect, &output))
            return true;
        hpci_buffer_truncate(out, start);
        if (cplus_demangle_v3_callback(symbol, DMGL_PARAMS | DMGL_ANSI | DMGL_RET_DROP, collect,
                                       &output))
            return true;
    }
    hpci_buffer_truncate(out, start);
    return false;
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
