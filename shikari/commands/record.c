#include "shikari/commands/record.h"

#include "shikari/record/source.h"

/* The sources that live outside record/. */
static const struct source *const more_sources[] = {
    NULL,
};

int shikari_record(int argc, char **argv)
{
    return record_main(argc, argv, more_sources);
}
