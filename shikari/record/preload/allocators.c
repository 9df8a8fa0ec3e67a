#include "shikari/record/preload/allocators.h"

#include <string.h>
#include <sys/auxv.h>

#include "shikari/record/preload/channel.h"
#include "shikari/record/preload/entry_points.h"
#include "shikari/record/preload/interpose.h"

struct allocators allocators;
static struct object c_library, malloc_library;

static bool is_same(const struct object *a, const struct object *b)
{
    return a->extent.start == b->extent.start;
}

static bool is_followed(const struct object *object)
{
    return is_in_allocator(object->extent.start) ||
           range_holds(allocators.own_code, object->extent.start) || is_same(object, &c_library);
}

static bool is_known_allocator(const struct object *object)
{
    return object_function(object, "mallocx") || object_function(object, "tc_malloc") ||
           object_function(object, "mi_malloc");
}

/* The calls inside a program to an allocator that is linked into it pass no symbol. */
static void add_if_allocator(const struct object *object, void *unused)
{
    (void)unused;
    if (is_followed(object) || allocators.count == MAX_ALLOCATORS ||
        range_holds(object->extent, getauxval(AT_PHDR)) ||
        !(is_same(object, &malloc_library) || is_known_allocator(object)))
        return;
    allocators.objects[allocators.count++] = *object;
    channel_send_texts(MESSAGE_ALLOCATOR, object->path, "", "");
}

static void redirect(struct object *object, struct entry_point *entries)
{
    for (struct entry_point *entry = entries; entry->name; entry++) {
        if (entry->function)
            continue;
        entry->function = object_function(object, entry->name);
        object_redirect(object, entry->name, entry->function, entry->wrapper);
    }
    object_lock(object);
}

static void rebind(const struct object *object, const char *name, const uint64_t *word)
{
    if (!is_in_allocator(*word))
        return;
    for (const struct entry_point *entry = entry_points; entry->name; entry++)
        if (*word == (uint64_t)entry->function && strcmp(name, entry->name) == 0)
            object_write(object, word, (uint64_t)entry->wrapper);
}

static void rebind_all(const struct object *object, void *unused)
{
    (void)unused;
    if (!is_followed(object))
        object_each_reference(object, rebind);
}

/* The wrappers are not exported, because programs test for such names to learn which allocator
 * they have. So the references that are bound already are changed, and the symbols for the rest. */
void allocators_follow(const void *next_malloc)
{
    allocators.own_code = object_at(&allocators).extent;
    c_library = object_at(find_next("gnu_get_libc_version"));
    malloc_library = object_at(next_malloc);
    objects_each(add_if_allocator, NULL);
    for (size_t i = 0; i < allocators.count; i++)
        redirect(&allocators.objects[i], entry_points);
    if (!is_same(&malloc_library, &c_library))
        redirect(&c_library, c_library_entry_points);
    if (allocators.count)
        objects_each(rebind_all, NULL);
    allocators_report_unseen();
}

/* A sanitizer's runtime also exports functions of the C library, and private ones of its own. */
static bool may_release(const char *name)
{
    return (strstr(name, "free") || strstr(name, "dealloc") || strstr(name, "realloc") ||
            strstr(name, "destroy")) &&
           name[0] != '_' && !object_function(&c_library, name);
}

static void report_if_unseen(const struct object *object, const char *name, const uint64_t *word)
{
    (void)word;
    for (size_t i = 0; i < allocators.count; i++) {
        const void *const function = object_function(&allocators.objects[i], name);
        if (is_in_allocator((uint64_t)function) && may_release(name))
            channel_send_texts(MESSAGE_UNSEEN_RELEASE, object->path, name,
                               allocators.objects[i].path);
    }
}

static void report_object(const struct object *object, void *unused)
{
    (void)unused;
    /* Before glibc 2.32 the loader exports the malloc that it starts with. */
    if (is_followed(object) || range_holds(object->extent, getauxval(AT_BASE)))
        return;
    if (is_known_allocator(object) || object_function(object, "malloc"))
        channel_send_texts(MESSAGE_UNSEEN_ALLOCATOR, object->path, "", "");
    if (allocators.count)
        object_each_reference(object, report_if_unseen);
}

void allocators_report_unseen(void)
{
    /* The loader's lock may be held by a thread that the fork left behind. */
    if (!channel_is_forked())
        objects_each(report_object, NULL);
}
