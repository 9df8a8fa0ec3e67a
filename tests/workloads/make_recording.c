/* Writes a recording whose contents are known.
 *
 *     make_recording OUT < LINES                      as tests/support/synthetic.h describes
 *     make_recording OUT SAMPLES FUNCTIONS NOVELTY    a random one, 64 frames deep at most
 */
#include "base/file.h"
#include "cli/exit.h"
#include "tests/support/synthetic.h"

#include <stdlib.h>
#include <unistd.h>

static uint32_t count(const char *text)
{
    return (uint32_t)strtoul(text, NULL, 10);
}

int main(int argc, char **argv)
{
    if (argc != 2 && argc != 5)
        die("usage: make_recording OUT [SAMPLES FUNCTIONS NOVELTY]");
    struct writer *writer = writer_open(argv[1]);
    if (!writer)
        die_with_last_error();
    struct hpci_buffer lines = {0};
    if (argc == 2) {
        or_die(hpci_read_fd(STDIN_FILENO, "standard input", 1 << 30, &lines));
        synthetic_write(writer, hpci_buffer_string(&lines));
    } else {
        synthetic_write_random(writer, &(struct random_profile){1, count(argv[2]), count(argv[3]),
                                                                64, count(argv[4])});
    }
    or_die(writer_finish(writer));
    writer_free(writer);
    hpci_buffer_free(&lines);
    return 0;
}
