#include "shikari/symbols/generated.h"

#include "base/clock.h"
#include "base/file.h"
#include "shikari/store/memory.h"
#include "shikari/symbols/binary_private.h"
#include "shikari/symbols/jitdump.h"
#include "shikari/symbols/perf_map.h"

#include <hpc/common.h>

struct generated {
    struct code_table table;
    struct jitdump dump;
    const char *dump_path;
    uint64_t read_at; /* all that was written before this time has been read */
};

static struct generated *generated_of(struct binary *binary)
{
    if (!binary->generated) {
        binary->generated = NEW_ARRAY(struct generated, 1);
        binary->generated->dump = (struct jitdump){.fd = -1, .table = &binary->generated->table};
    }
    return binary->generated;
}

void generated_free(struct binary *binary)
{
    if (!binary->generated)
        return;
    jitdump_close(&binary->generated->dump);
    code_table_free(&binary->generated->table);
    free(binary->generated);
    binary->generated = NULL;
}

static void complain_of_dump(struct binary *binary, const char *path)
{
    binary_complain(binary, "generated code may lack names, because of its jitdump %s: %s", path,
                    hpc_last_error());
}

void generated_add_dump(struct binary *binary, const char *path, int fd)
{
    struct generated *generated = generated_of(binary);
    int error = fd < 0 ? hpci_fail(-fd, "it is gone, or this user cannot read it")
                       : jit_file_check(fd, binary->identity.uid, 0);
    if (error)
        complain_of_dump(binary, path);
    if (error || generated->dump.fd >= 0) {
        hpci_close(&fd);
        return;
    }
    generated->dump.fd = fd;
    generated->dump_path = binaries_keep(binary->set, path);
    generated->read_at = 0;
}

void generated_catch_up(struct binary *binary)
{
    struct generated *generated = binary->generated;
    if (!generated)
        return;
    const uint64_t now = hpci_now();
    if (jitdump_read(&generated->dump, generated->read_at, now + HPCI_SECOND) != 0)
        complain_of_dump(binary, generated->dump_path);
    generated->read_at = now;
}

struct code_address generated_locate(struct binary *binary, uint64_t address, uint64_t time)
{
    struct generated *generated = binary->generated;
    if (!generated)
        return (struct code_address){binary, address};
    const uint64_t slack = time ? 0 : HPCI_MILLISECOND;
    if (!time)
        time = hpci_now();
    if (time > generated->read_at + slack)
        generated_catch_up(binary);
    struct code_piece *piece = code_table_at_time(&generated->table, address, time, 0);
    if (!piece)
        return (struct code_address){binary, address};
    jitdump_read_bytes(&generated->dump, piece);
    return (struct code_address){binary, piece_tag(piece, address)};
}

const struct code_piece *generated_piece(struct code_address where)
{
    struct generated *generated = where.binary->generated;
    struct code_piece *piece = generated ? code_table_find(&generated->table, where.address) : NULL;
    if (piece)
        jitdump_read_bytes(&generated->dump, piece);
    return piece;
}

const struct code_piece *generated_callee(const struct binary *binary,
                                          const struct code_piece *caller, uint64_t address)
{
    return code_table_at_time(&binary->generated->table, address, caller->time, caller->pid);
}
