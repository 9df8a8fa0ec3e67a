#include "remote/log_file.h"

#include "base/deadline.h"
#include "base/file.h"
#include "kernel/descriptor.h"
#include "kernel/fork_guard.h"
#include "kernel/interruptions.h"
#include "kernel/seccomp.h"
#include "remote/call.h"
#include "remote/search.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE 23
#endif

static struct {
    struct hpci_fork_guard guard; /* set once it has been tried */
    _Atomic int fd;               /* kept open so that a tool that attaches later can find it */
    struct hpci_log_header *header;
    struct hpci_log_slot *slots[HPCI_LOG_SLOTS];
} file = {.fd = -1};

static void *map_part(uint64_t offset, size_t size)
{
    void *part = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, hpci_fd_checked(file.fd),
                      (off_t)offset);
    if (part == MAP_FAILED)
        return NULL;
    madvise(part, size, MADV_DONTDUMP);
    return part;
}

/* The seals let a tool map it without fear of SIGBUS. */
static bool create_file(void)
{
    HPCI_DISCARD_WRITE_SIGNALS();
    file.fd = hpci_fd_keep(memfd_create(HPCI_LOG_NAME, MFD_CLOEXEC | MFD_ALLOW_SEALING));
    return file.fd >= 0 && ftruncate(file.fd, (off_t)hpci_log_slot_offset(HPCI_LOG_SLOTS)) == 0 &&
           fcntl(file.fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) == 0;
}

/* Returns once the tool is watching, so that it misses no region. The search goes on, because one
 * tool may run another. */
static bool tell_tool(void *socket, struct hpci_address address)
{
    int *fd = socket;
    if (hpci_call_connect(fd, address) < 0)
        return false;
    struct hpci_packet packet;
    hpci_request_encode(&packet, HPC_REQUEST_REGIONS, NULL, 0);
    hpci_call_send(*fd, &packet);
    hpci_call_await(*fd, hpci_deadline(HPCI_CALL_TIMEOUT_MS), NULL);
    hpci_close(fd);
    return false;
}

/* The header stays mapped, because threads may still look at it. */
static void drop_parents_file(void)
{
    for (uint32_t i = 0; file.header && i < file.header->slot_count; i++)
        file.slots[i] = NULL;
    hpci_fd_release(atomic_exchange(&file.fd, -1));
    file.header = NULL;
}

struct hpci_log_header *hpci_log_file_open(void)
{
    if (file.guard.current && !hpci_forked(&file.guard))
        return file.header;
    drop_parents_file();
    hpci_fork_guard_set(&file.guard);
    file.header =
        !hpci_region_log_is_fatal() && create_file() ? map_part(0, HPCI_LOG_PART_BYTES) : NULL;
    if (!file.header) {
        hpci_fd_release(atomic_exchange(&file.fd, -1));
        return NULL;
    }
    file.header->version = HPCI_LOG_VERSION;
    file.header->pid = getpid();
    atomic_thread_fence(memory_order_release);
    file.header->magic = HPCI_LOG_MAGIC;
    int socket = -1;
    hpci_search_addresses(HPCI_SOCKET_REGIONS, tell_tool, &socket);
    hpci_close(&socket);
    return file.header;
}

void hpci_log_file_populate(void *part)
{
    madvise(part, HPCI_LOG_PART_BYTES, MADV_POPULATE_WRITE);
}

struct hpci_log_slot *hpci_log_file_slot(uint32_t number)
{
    if (file.slots[number])
        return file.slots[number];
    struct hpci_log_slot *slot = map_part(hpci_log_slot_offset(number), sizeof *slot);
    if (!slot)
        return NULL;
    madvise(slot, sizeof *slot, MADV_DONTFORK);
    hpci_log_file_populate(slot);
    file.header->slots[number].written = 1;
    return file.slots[number] = slot;
}

/* For a plug-in that is unloaded. A tool that is watching has a descriptor of its own. */
__attribute__((destructor)) static void close_file(void)
{
    hpci_fd_release(atomic_exchange(&file.fd, -1));
}
