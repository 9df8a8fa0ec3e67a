#include "shikari/commands/record.h"

#include "shikari/trace/sources.h"

/* The sources that live outside record/. */
static const struct source *const more_sources[] = {
    &allocations_source,
    &files_source,
    &calls_source,
    NULL,
};

int shikari_record(int argc, char **argv)
{
    return record_main(argc, argv, more_sources);
}
