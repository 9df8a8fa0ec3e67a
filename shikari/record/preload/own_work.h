/* Lets the Java agent keep its own calls of malloc and write out of the recording. */
#ifndef SHIKARI_RECORD_PRELOAD_OWN_WORK_H
#define SHIKARI_RECORD_PRELOAD_OWN_WORK_H

#include <stdbool.h>

#define OWN_WORK_MARKER "shikari_mark_own_work"

/* Returns whether the thread's own work has begun with this call. Only then must it be ended. */
typedef bool own_work_marker(bool begins);

#define JVM_MARKER "shikari_mark_sampling_jvm"

/* Stops measuring the blocks that the library which holds `address` allocates. A JVM makes two for
 * each object that it samples, and those of its compilers can outweigh all the objects. */
typedef void jvm_marker(const void *address);

#endif
