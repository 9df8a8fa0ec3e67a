/* The note on what recording waits costs. */
#include "shikari/record/waits/overhead.h"
#include "base/clock.h"
#include "shikari/record/recorder.h"
#include "tests/support/unit.h"

#include <fcntl.h>

/* Each has 10,000 switches. */
static const struct {
    uint64_t each_us, cpu_ms, elapsed_ms;
    const char *note;
} cases[] = {
    {3, 100, 100, "10,000 switches alone took 30.0 ms, or 30% of its CPU time"},
    {900, 1000, 1000, "took 500 ms"}, /* most of each was stolen */
    {3, 1000, 100, NULL},
    {3, 100, 1000, NULL},
};

TEST_EACH(overhead_has_a_note_if_it_is_large, HPCI_COUNT_OF(cases))
{
    struct recorder *recorder =
        recorder_new(writer_open_fd(open("/dev/null", O_WRONLY | O_CLOEXEC), "nothing"), 0, 0);
    const struct recording *recording = writer_recording(recorder->writer);
    const struct overhead_context context = {.cpu_ns = cases[_i].cpu_ms * HPCI_MILLISECOND,
                                             .elapsed_ns = cases[_i].elapsed_ms * HPCI_MILLISECOND};
    struct overhead overhead = {0};

    for (int i = 0; i < 10000; i++)
        overhead_add_switch(&overhead, 1, 1 + cases[_i].each_us * HPCI_MICROSECOND);
    overhead_add_switch(&overhead, 0, HPCI_SECOND); /* it had no stack */
    overhead_note(&overhead, context, recorder);
    ck_assert_uint_eq(recording->notes.count, cases[_i].note != NULL);
    if (cases[_i].note)
        ASSERT_CONTAINS(catalog_text(&recording->catalog, recording->notes.items[0]),
                        cases[_i].note);
    recorder_free(recorder);
}
