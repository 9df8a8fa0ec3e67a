#include "shikari/record/waits/futex_call.h"

#include "shikari/record/unwind/unwind.h"
#include "shikari/symbols/contents.h"

#include <errno.h>
#include <linux/futex.h>
#include <string.h>
#include <sys/param.h>
#include <sys/syscall.h>

enum {
    LOCK_PI2 = 13, /* of Linux 5.14 */
    CONTENDED = 2, /* the value of a mutex that has waiters */
};

static uint32_t command_of(const struct futex_call *call)
{
    return call->operation & (uint32_t)FUTEX_CMD_MASK;
}

static bool inherits_priority(const struct futex_call *call)
{
    return command_of(call) == FUTEX_LOCK_PI || command_of(call) == LOCK_PI2;
}

bool futex_call_from_arguments(struct futex_call *call, const uint64_t *arguments)
{
    *call = (struct futex_call){arguments[0], (uint32_t)arguments[1], (uint32_t)arguments[2]};
    const uint32_t command = command_of(call);

    return call->address && call->address % sizeof(uint32_t) == 0 &&
           (command == FUTEX_WAIT || command == FUTEX_WAIT_BITSET ||
            command == FUTEX_WAIT_REQUEUE_PI || inherits_priority(call));
}

bool futex_call_is_like_mutex(const struct futex_call *call)
{
    return inherits_priority(call) || (command_of(call) == FUTEX_WAIT && call->value == CONTENDED);
}

#if defined(__x86_64__)

enum {
    RAX = 0,
    RDX = 1,
    RSI = 4,
    RDI = 5,
    MOST_WRAPPERS = 4, /* between the instruction and the code that names the call */
    NEARBY_BYTES = 1024,
    UNBOUNDED_BYTES = 64, /* in code without unwind tables */
};

/* The kernel has replaced the number of the call by then. */
bool futex_call_from_registers(struct futex_call *call, const struct hpc_sample *sample)
{
    const uint64_t *registers = sample->registers;

    return registers && !(sample->flags & HPC_SAMPLE_32_BIT) &&
           registers[RAX] == (uint64_t)-ENOSYS &&
           futex_call_from_arguments(call,
                                     (uint64_t[]){registers[RDI], registers[RSI], registers[RDX]});
}

/* Whether the function moves the number of futex() into a register, or pushes it, near `where`. */
static bool names_futex(struct code_address where)
{
    struct eh_entry function;
    uint8_t code[2 * NEARBY_BYTES];
    const uint32_t number = SYS_futex;

    if (!binary_eh_entry(where.binary, where.address, &function))
        function =
            (struct eh_entry){.start = where.address - UNBOUNDED_BYTES, .end = where.address};
    const uint64_t start = where.address - MIN(where.address - function.start, NEARBY_BYTES);
    const size_t size = MIN(function.end - start, sizeof code);
    if (!binary_read(where.binary, start, code, size))
        return false;
    for (size_t i = 0; i + 1 + sizeof number <= size; i++)
        if (((code[i] & 0xf8) == 0xb8 || (code[i] & 0xf8) == 0xc0 || code[i] == 0x68) &&
            memcmp(code + i + 1, &number, sizeof number) == 0)
            return true;
    return false;
}

/* Most calls are "mov $NUMBER, %eax; syscall". Otherwise the number was loaded earlier, or by the
 * caller of a wrapper such as syscall(). */
bool futex_call_fits_code(const struct code_address *frames, size_t count)
{
    uint8_t last[7];
    uint32_t number;

    if (count && binary_read(frames->binary, frames->address - sizeof last, last, sizeof last) &&
        last[0] == 0xb8) {
        memcpy(&number, last + 1, sizeof number);
        return number == SYS_futex;
    }
    for (size_t i = 0; i < count && i <= MOST_WRAPPERS; i++)
        if (binary_identity(frames[i].binary)->kind == BINARY_FILE && names_futex(frames[i]))
            return true;
    return false;
}

#else

enum {
    CALL_NUMBER = 8
};

bool futex_call_from_registers(struct futex_call *call, const struct hpc_sample *sample)
{
    return sample->registers && !(sample->flags & HPC_SAMPLE_32_BIT) &&
           sample->registers[CALL_NUMBER] == SYS_futex &&
           futex_call_from_arguments(call, sample->registers);
}

/* A thread that waits in a page fault may still have the registers of an earlier call. */
bool futex_call_fits_code(const struct code_address *frames, size_t count)
{
    const uint32_t svc = 0xd4000001;
    uint32_t last;

    return count &&
           binary_read(frames->binary, frames->address - sizeof last, &last, sizeof last) &&
           last == svc;
}

#endif
