/* Whole files, whole writes, and the names of output files. */
#ifndef HPC_BASE_FILE_H
#define HPC_BASE_FILE_H

#include "base/buffer.h"

/* Appends the file to `out`. Fails with -EFBIG past `limit` bytes. */
int hpci_read_file(const char *path, size_t limit, struct hpci_buffer *out);
int hpci_read_fd(int fd, const char *name, size_t limit, struct hpci_buffer *out);

/* Writes every byte, through signals and short writes. `name` is for the message. */
int hpci_write_all(int fd, const char *name, const void *bytes, size_t size);

/* Opens for reading a path that someone else may control: only a regular file, and without
 * opening a device or waiting on a FIFO. Returns the descriptor. */
int hpci_open_regular(const char *path);

/* The same from an O_PATH descriptor, with no message. Any other kind of file is -EINVAL. */
int hpci_reopen_regular(int handle);

/* Finds the file that execvp() would run for `name`. `path` has room for PATH_MAX bytes. */
bool hpci_find_program(const char *name, char *path);
/* The same for another value of PATH, or NULL for none. */
bool hpci_find_program_in(const char *variable, const char *name, char *path);

/* Closes *fd if it is open, and sets it to -1. Keeps errno. */
void hpci_close(int *fd);

/* The rank that an MPI launcher or Slurm gave this process, or -1. */
long hpci_rank(void);

/* Expands %h (host), %p (this PID), %r (rank; 0 if there is none) and %%; any other % stays.
 * The caller frees the name. NULL when out of memory. */
char *hpci_expand_name(const char *pattern);

#endif
