/* Jitdump files, read in two parts as they grow, and each line of their code. */
#include "shikari/symbols/jitdump.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void use_piece(const struct jitdump *dump, struct code_piece *piece)
{
    const uint64_t last = piece->start + piece->size - 1;
    if (code_table_find(dump->table, piece_tag(piece, last)) != piece ||
        !code_table_at_time(dump->table, last, piece->time, piece->pid))
        abort();
    for (uint64_t at = 0; at < piece->size; at = piece_next_change(piece, at)) {
        const struct piece_row row = piece_row_at(piece, at);
        if (row.offset > at || (row.file && strlen(row.file) > CODE_TABLE_MAX_NAME))
            abort();
    }
    jitdump_read_bytes(dump, piece);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct code_table table = {0};
    struct jitdump dump = {.fd = memfd_create("jitdump", 0), .table = &table};
    const size_t parts[] = {size / 2, size - size / 2};
    for (size_t i = 0; i < 2; data += parts[i++]) {
        if (write(dump.fd, data, parts[i]) != (ssize_t)parts[i])
            abort();
        jitdump_read(&dump, i, UINT64_MAX / 2);
    }
    HPCI_EACH(piece, &table.pieces)
        use_piece(&dump, *piece);
    jitdump_close(&dump);
    code_table_free(&table);
    return 0;
}
