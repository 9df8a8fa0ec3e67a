/* What a Java agent writes, and a walk through the frames that it describes. The input is four
 * registers, a stack, and the log. */
#include "shikari/record/java/connection.h"
#include "shikari/record/java/frames.h"
#include "shikari/record/java/positions.h"

#include <sys/mman.h>
#include <unistd.h>

enum {
    REGISTER_BYTES = 4 * WORD,
    STACK_BYTES = 64 * WORD,
    STACK = 0x700000,
    RBX = 3,
    R13 = 13,
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void walk_stack(struct jvm *jvm, const uint8_t *data, bool was_interrupted)
{
    static const unsigned numbers[] = {UNWIND_PC, UNWIND_FP, RBX, R13};
    const struct stack_copy stack = {data + REGISTER_BYTES, STACK, STACK_BYTES};
    struct registers registers = {.value[UNWIND_SP] = STACK};
    struct code_address frames[12] = {{0}};
    struct runtime_walk walk = {&registers, &stack, was_interrupted, frames, 1, 12};
    struct catalog catalog;

    for (size_t i = 0; i < HPCI_COUNT_OF(numbers); i++)
        memcpy(&registers.value[numbers[i]], data + i * WORD, WORD);
    java_follow_frames(jvm, &walk);
    catalog_init(&catalog);
    for (size_t i = 0; i < walk.depth; i++) {
        const uint32_t frame = catalog_add_frame(&catalog, BINARY_NONE, frames[i].address);
        position_name_frame(jvm, &catalog, frame);
        if (!catalog.frames.items[frame].site_count)
            abort();
    }
    catalog_free(&catalog);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const size_t head = REGISTER_BYTES + STACK_BYTES;

    if (size < head)
        return 0;
    struct connection *connection = connection_new(-1);
    connection->log = memfd_create("log", 0);
    if (write(connection->log, data + head, size - head) < 0)
        abort();
    connection_advance(connection, UINT64_MAX, &(struct java_listener){0});
    walk_stack(&connection->jvm, data, true);
    jvm_set_time(&connection->jvm, 150);
    walk_stack(&connection->jvm, data, false);
    connection_free(connection);
    return 0;
}
