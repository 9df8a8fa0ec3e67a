#include <stdio.h>
#include <stdlib.h>

#include "tests/support/unit.h"

/* Only a hang should reach it, even under a sanitizer on a loaded machine. */
enum {
    TIMEOUT_SECONDS = 120
};

static Suite *suite;

void unit_register(const TTest *test, int iterations)
{
    TCase *const test_case = tcase_create(test->name);

    if (!suite)
        suite = suite_create("unit");
    tcase_set_timeout(test_case, TIMEOUT_SECONDS);
    tcase_add_loop_test(test_case, test, 0, iterations);
    suite_add_tcase(suite, test_case);
}

void unit_report_skip(const char *test, const char *reason)
{
    fprintf(stderr, "SKIP: %s: %s\n", test, reason);
}

int main(void)
{
    SRunner *const runner = srunner_create(suite);

    srunner_run_all(runner, CK_ENV);
    const int failed = srunner_ntests_failed(runner);
    const int ran = srunner_ntests_run(runner);
    srunner_free(runner);
    return failed || !ran ? EXIT_FAILURE : EXIT_SUCCESS;
}
