/* Leaks lists and cycles. Each function's blocks have a size of their own. */
#include <stdlib.h>
#include <string.h>

#define SEPARATE static __attribute__((noinline))

struct node {
    struct node *volatile next, *volatile other;
};

static void *volatile kept;

static struct node *node(size_t size, struct node *next, struct node *other)
{
    struct node *made = kept = calloc(1, size);

    made->next = next;
    made->other = other;
    return made;
}

SEPARATE void alone(void)
{
    node(1000, NULL, NULL);
}

SEPARATE void list_to_older(void)
{
    struct node *head = NULL;

    for (int i = 0; i < 5; i++)
        head = node(48, head, NULL);
}

SEPARATE void list_to_newer(void)
{
    struct node *tail = node(64, NULL, NULL);

    for (int i = 1; i < 5; i++)
        tail = tail->next = node(64, NULL, NULL);
}

SEPARATE void two_owners(void)
{
    struct node *shared = node(80, NULL, NULL);

    node(80, shared, NULL);
    node(80, shared, NULL);
}

SEPARATE void own_pointer(void)
{
    struct node *self = node(96, NULL, NULL);

    self->next = self;
}

static struct node *ring(size_t size, struct node *tail)
{
    struct node *first = node(size, NULL, NULL);

    return first->next = node(size, node(size, first, NULL), tail);
}

SEPARATE void cycle_with_tail(void)
{
    ring(112, node(112, NULL, NULL));
}

/* The owner comes last, and points to the last block of the cycle, not the first. */
SEPARATE void owned_cycle(void)
{
    node(128, ring(128, NULL), NULL);
}

/* The words are put together here, so that only the heap holds them. */
SEPARATE void texts(void)
{
    static const volatile char parts[][8] = {"Sec", "ret\x1b[2J", "\",<\xff"};
    char *text = kept = calloc(1, 40);

    for (size_t i = 0; i < 3; i++)
        for (const volatile char *letter = parts[i]; *letter; letter++)
            *text++ = *letter;
    kept = strdup("hi");
}

SEPARATE void many(void)
{
    for (int i = 0; i < 150; i++)
        kept = memset(malloc(4), 'x', 4);
}

SEPARATE void reachable(void)
{
    kept = strdup("reachable");
}

SEPARATE void wipe_stack(void)
{
    volatile char bytes[16384];

    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = 0;
}

int main(int argc, char **argv)
{
    (void)argv;
    if (argc == 1)
        owned_cycle();
    alone();
    list_to_older();
    list_to_newer();
    two_owners();
    own_pointer();
    cycle_with_tail();
    texts();
    many();
    reachable();
    wipe_stack();
    return 0;
}
