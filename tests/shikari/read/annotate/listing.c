#include "shikari/read/annotate/listing.h"
#include "base/array.h"
#include "tests/support/unit.h"

#include <elf.h>

#define CODE(bytes) (const uint8_t *)(bytes), sizeof(bytes) - 1

/* Each instruction's loop depth, as a digit. */
static const struct {
    const uint8_t *bytes;
    uint32_t size;
    const char *depths;
} loops[] = {
    /* nop; a: nop; b: nop; jne b; jne a; ret */
    {CODE("\x90\x90\x90\x75\xfd\x75\xfa\xc3"), "012210"},
    /* a: nop; jne a (a `continue`); jne a; ret */
    {CODE("\x90\x75\xfd\x75\xfb\xc3"), "1110"},
    /* jne rare; back: ret; rare: jmp back */
    {CODE("\x75\x01\xc3\xeb\xfd"), "000"},
    /* jne rare; back: call abort; nop; rare: jne back; ret */
    {CODE("\x75\x06\xe8\x00\x10\x00\x00\x90\x75\xf8\xc3"), "00000"},
    /* jmp test; body: call f; test: jne body; ret */
    {CODE("\xeb\x05\xe8\x00\x10\x00\x00\x75\xf9\xc3"), "0110"},
};

TEST_EACH(marks_loops_and_no_other_jumps_back, HPCI_COUNT_OF(loops))
{
    struct decoder *decoder = decoder_new(EM_X86_64);
#ifndef HAVE_ZYDIS
    SKIP("built without Zydis");
#endif
    ck_assert_ptr_nonnull(decoder);
    struct code code = {.address = 0x1000, .bytes = loops[_i].bytes, .size = loops[_i].size};
    struct listing listing;
    uint32_t labels = 0;
    listing_build(decoder, &code, &labels, &listing);
    char depths[16] = "";
    for (uint32_t i = 0; i < listing.instructions.count; i++)
        depths[i] = (char)('0' + listing.instructions.items[i].loop_depth);
    ck_assert_str_eq(depths, loops[_i].depths);
    listing_free(&listing);
    decoder_free(decoder);
}
