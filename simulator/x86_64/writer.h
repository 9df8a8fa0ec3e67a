/* A block while it is being translated: its code so far, and what it has borrowed.
 *
 * Added code borrows registers and the flags by spilling them to the thread's state. They come back
 * only when the program needs them, and a mark says which are away wherever a fault can happen. */
#ifndef SIMULATOR_X86_64_WRITER_H
#define SIMULATOR_X86_64_WRITER_H

#include "simulator/x86_64/instruction.h"

struct borrowed {
    uint16_t registers;
    bool flags;
};

struct writer {
    struct code_cache *cache;
    struct space *hot, *cold;
    const struct source_block *source;
    struct block *block;
    struct mark *marks;
    struct borrowed borrowed;
    int index;         /* of the instruction at hand */
    bool is_counted;   /* the block is the program's, and not libhpc's */
    uint32_t counts;   /* the exact ones that it adds to */
    uint32_t features; /* of the model */
    uint8_t ahead[HPCI_SIM_EXACT_COUNTS];
};

#define BIT(reg) ((uint16_t)(1 << (reg)))

static inline const struct instruction *instruction_at_hand(const struct writer *writer)
{
    return &writer->source->instructions[writer->index];
}

void borrow(struct writer *writer, enum reg reg);

/* Borrows the one of `candidates` that the program needs last, and returns it. */
enum reg borrow_one_of(struct writer *writer, uint16_t candidates);

/* Lets added code change the flags before the instruction at hand. It may borrow RAX. */
void borrow_flags(struct writer *writer);

/* Gives back those of `registers` that are away. */
void give_back(struct writer *writer, uint16_t registers);

/* It may borrow RAX. */
void give_back_flags(struct writer *writer);
void give_back_all(struct writer *writer);

/* Says that a fault from here on belongs to the program's instruction at `pc`. */
void add_mark(struct writer *writer, uint64_t pc);

/* Writes a rare path that gives back all that is away now, and goes to the dispatcher. */
struct exit *write_exit(struct writer *writer, enum exit_kind kind, uint64_t pc);

static inline uint8_t *stub_of(const struct writer *writer, const struct exit *exit)
{
    return (uint8_t *)writer->cache + exit->stub;
}

/* Where a memory operand points, without its segment. The registers that it is made of are given
 * back, and `scratch` may be overwritten, in `code`. */
struct address locate(struct writer *writer, struct space *code, const ZydisDecodedOperand *operand,
                      enum reg scratch);

#endif
