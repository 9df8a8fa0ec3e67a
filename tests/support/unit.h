/* Check tests that register themselves, so that a program is just a list of files:
 *
 *     TEST(adds_two_numbers)
 *     {
 *         ck_assert_int_eq(add(1, 2), 3);
 *     }
 *
 * Each test runs in a process of its own. CK_RUN_CASE=NAME runs one. */
#ifndef TESTS_SUPPORT_UNIT_H
#define TESTS_SUPPORT_UNIT_H

#include <check.h>
#include <hpc/common.h>
#include <malloc.h>
#include <string.h>

#if !__GLIBC_PREREQ(2, 33)
#define mallinfo2 mallinfo
#endif

void unit_register(const TTest *test, int iterations);

/* Runs the body `count` times, with `_i` from 0: one row of a table each. */
#define TEST_EACH(name, count)                                                                     \
    static void name##_body(int _i);                                                               \
    __attribute__((constructor)) static void name##_register(void)                                 \
    {                                                                                              \
        static const TTest test = {#name, name##_body, __FILE__, __LINE__};                        \
        unit_register(&test, (int)(count));                                                        \
    }                                                                                              \
    static void name##_body(__attribute__((unused)) int _i)

#define TEST(name) TEST_EACH(name, 1)

/* Ends a test that cannot run here, and says why. */
#define SKIP(reason)                                                                               \
    do {                                                                                           \
        unit_report_skip(__func__, reason);                                                        \
        return;                                                                                    \
    } while (0)

void unit_report_skip(const char *test, const char *reason);

#define ASSERT_OK(call) ck_assert_msg((call) >= 0, "%s failed: %s", #call, hpc_last_error())

#define ASSERT_CONTAINS(text, part)                                                                \
    ck_assert_msg(strstr(text, part), "\"%s\" is not in \"%s\"", part, text)

#endif
