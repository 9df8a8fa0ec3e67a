/* What each process has mapped where. Feed it events in the order in which they happened. */
#ifndef SHIKARI_SYMBOLS_SPACES_H
#define SHIKARI_SYMBOLS_SPACES_H

#include "shikari/symbols/binary.h"

#include <hpc/sampler.h>

/* An executable mapping, as the kernel reports it. Give the build ID or the inode, or both. */
struct map_event {
    uint32_t pid;
    uint64_t start, length, offset;
    const char *path; /* may end in " (deleted)"; "", "//anon" and the like are JIT code */
    uint64_t device;  /* any encoding, or 0 */
    uint64_t inode;   /* or 0 */
    uint64_t generation;
    const uint8_t *build_id;
    size_t build_id_size;
};

struct map_event map_event_of(int32_t pid, const struct hpc_mapping *mapping);

struct spaces;

/* `binaries` must outlive the result. */
struct spaces *spaces_new(struct binaries *binaries);
void spaces_free(struct spaces *spaces);

/* These return 0. A mapping replaces what it overlaps, unless it is a copy of that code. Its file
 * is opened at once, and so survives deletion, but is not read until an address in it is asked for.
 */
int spaces_map(struct spaces *spaces, const struct map_event *event);
/* Maps a binary of described.h, and looks at no live process. */
void spaces_place(struct spaces *spaces, const struct map_event *event, struct binary *binary);
/* Does nothing for a new thread, where the two are equal. */
int spaces_fork(struct spaces *spaces, uint32_t parent_pid, uint32_t child_pid);
void spaces_exec(struct spaces *spaces, uint32_t pid);
/* Call when the thread whose ID is `pid` exits. Late samples and surviving threads still resolve.
 */
void spaces_exit(struct spaces *spaces, uint32_t pid);

/* Maps what /proc/PID/maps lists now. Returns 0 or a negative errno. */
int spaces_read_process(struct spaces *spaces, uint32_t pid);

/* Says when the addresses that follow were sampled, in CLOCK_MONOTONIC, since generated code comes
 * and goes without a change of mappings. Until this is called, or with 0, that is now. */
void spaces_set_time(struct spaces *spaces, uint64_t time);

/* Resolves a user address. For a return address pass one less, which lies inside the call. */
struct code_address spaces_locate(struct spaces *spaces, uint32_t pid, uint64_t address);

/* A place in any segment of a binary, .bss included. All zero is none. */
struct binary_data {
    struct code_address where;
    uint64_t code_start; /* where the process has that binary's code */
};

struct binary_data spaces_locate_data(struct spaces *spaces, uint32_t pid, uint64_t address);

/* spaces_locate() in two steps, for many addresses of one process. A space is NULL for a process
 * that is not known, and valid until the next event. */
struct space;
struct space *spaces_find(struct spaces *spaces, uint32_t pid);
/* Code that has been located stays where it is for as long as this number does, unless it is
 * generated. No two spaces ever share one, and only NULL has 0. */
uint64_t space_version(const struct space *space);
/* The binary of a process's generated code. */
struct binary *spaces_generated(struct spaces *spaces, uint32_t pid);
size_t space_size(const struct space *space); /* its mappings */
struct code_address space_locate(struct spaces *spaces, struct space *space, uint64_t address);

#endif
