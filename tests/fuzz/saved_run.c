/* Reads a saved run, and writes it out again in every form. */
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"
#include "monster/data/coarsen.h"
#include "monster/data/reader.h"
#include "monster/output/report.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const struct view views[] = {
    {.format = FORMAT_TABLE},
    {.format = FORMAT_TABLE, .graph = "all", .histogram = "all"},
    {.format = FORMAT_SVG, .graph = "all", .histogram = "all"},
    {.format = FORMAT_CSV},
    {.format = FORMAT_JSON},
};

static void write_views(struct reader *reader)
{
    struct report *reports[HPCI_COUNT_OF(views)];
    size_t count = 0;

    for (size_t i = 0; i < HPCI_COUNT_OF(views); i++) {
        struct view view = views[i];

        view.path = "/dev/null";
        reports[count] = report_open(reader_run(reader), &view);
        count += reports[count] != NULL;
    }
    if (count == 0)
        abort();

    struct coarsen *coarsen = coarsen_new(reader_run(reader), 50000000, report_add, reports[0]);

    for (const struct row *row; (row = reader_next(reader));) {
        coarsen_add(coarsen, row);
        for (size_t i = 1; i < count; i++)
            report_add(reports[i], row);
    }
    coarsen_flush(coarsen, true);
    coarsen_free(coarsen);
    for (size_t i = 0; i < count; i++)
        report_close(reports[i], reader_ending(reader));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const int fd = memfd_create("run", MFD_CLOEXEC);

    if (fd < 0 || hpci_write_all(fd, "the run", data, size) < 0 || lseek(fd, 0, SEEK_SET) < 0)
        abort();

    struct reader *reader = reader_open(fd);

    if (reader)
        write_views(reader);
    reader_close(reader);
    close(fd);
    return 0;
}
