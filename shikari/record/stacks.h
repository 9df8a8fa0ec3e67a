/* From addresses in a process to an interned stack. */
#ifndef SHIKARI_RECORD_STACKS_H
#define SHIKARI_RECORD_STACKS_H

#include "shikari/store/catalog.h"
#include "shikari/symbols/spaces.h"

#include <hpc/sampler.h>

struct jvm;
struct jvms;
struct stacks;

/* `binaries` and `spaces` outlive the result. */
struct stacks *stacks_new(struct binaries *binaries, struct spaces *spaces);
void stacks_free(struct stacks *stacks);

/* Call before the first stack, and whenever the catalog is replaced. */
void stacks_use_catalog(struct stacks *stacks, struct catalog *catalog);

void stacks_use_jvms(struct stacks *stacks, struct jvms *jvms);

/* As recorder_set_time(). */
void stacks_set_time(struct stacks *stacks, uint64_t time);

/* The sample's JVM if that has yet to describe code on its stack; otherwise NULL. */
const struct jvm *stacks_lacking_code(struct stacks *stacks, int32_t pid, uint64_t time,
                                      const struct hpc_sample *sample);

/* `flags` are those of recorder_stack(). */
uint32_t stacks_from_addresses(struct stacks *stacks, int32_t pid, const uint64_t *addresses,
                               size_t count, uint32_t flags);
uint32_t stacks_from_sample(struct stacks *stacks, int32_t pid, const struct hpc_sample *sample,
                            bool *truncated);
uint32_t stacks_from_positions(struct stacks *stacks, int32_t pid, struct jvm *jvm,
                               const uint64_t *positions, size_t count, bool truncated);
size_t stacks_last_user_frames(const struct stacks *stacks, const struct code_address **frames);
uint32_t stacks_from_name(struct stacks *stacks, const char *name);
uint32_t stacks_join(struct stacks *stacks, uint32_t outer, const char *name, uint32_t inner);

#endif
