/* Reads a saved run, and writes it out again in a form that its length picks. */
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

/* `choice` picks the view, and whether rows are merged first. */
static void write_view(struct reader *reader, size_t choice)
{
    struct view view = views[choice / 2 % HPCI_COUNT_OF(views)];

    view.path = "/dev/null";

    struct report *report = report_open(reader_run(reader), &view);

    if (!report)
        abort();

    struct coarsen *coarsen = coarsen_new(reader_run(reader), 50000000, report_add, report);

    for (const struct row *row; (row = reader_next(reader));) {
        if (choice % 2)
            coarsen_add(coarsen, row);
        else
            report_add(report, row);
    }
    coarsen_flush(coarsen, true);
    coarsen_free(coarsen);
    report_close(report, reader_ending(reader));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const int fd = memfd_create("run", MFD_CLOEXEC);

    if (fd < 0 || hpci_write_all(fd, "the run", data, size) < 0 || lseek(fd, 0, SEEK_SET) < 0)
        abort();

    struct reader *reader = reader_open(fd);

    if (reader)
        write_view(reader, size);
    reader_close(reader);
    close(fd);
    return 0;
}
