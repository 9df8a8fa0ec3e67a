/* What it takes to load into any program, whether it is built with glibc or with musl. */
#ifndef SHIKARI_RECORD_PRELOAD_HOST_H
#define SHIKARI_RECORD_PRELOAD_HOST_H

#include <stdbool.h>

#define EXPORTED __attribute__((visibility("default")))
#define HIDDEN __attribute__((visibility("hidden")))
#define LENGTH_OF(array) (sizeof(array) / sizeof *(array))

/* Any other model may call malloc on a thread's first access. */
#define THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

/* The process has entered a sandbox, and the library only passes calls on. */
extern HIDDEN _Atomic bool disconnected;

/* As pthread_atfork(), which would keep this library from loading into a program built with musl.
 */
void at_fork(void (*before)(void), void (*in_child)(void));

#endif
