/* Programs that check their own results, to be run natively and then in the simulator. */
#ifndef TESTS_SIMULATOR_CASES_H
#define TESTS_SIMULATOR_CASES_H

#include <stdio.h>
#include <stdlib.h>

void add_case(const char *name, void (*run)(void));

#define CASE(name)                                                                                 \
    static void name(void);                                                                        \
    __attribute__((constructor)) static void add_##name(void)                                      \
    {                                                                                              \
        add_case(#name, name);                                                                     \
    }                                                                                              \
    static void name(void)

#define CHECK(condition)                                                                           \
    ((condition) ? (void)0                                                                         \
                 : (fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #condition), _Exit(1)))

#endif
