#include "shikari/read/views/output.h"

#include "base/escape.h"
#include "cli/exit.h"

enum {
    SPILL_SIZE = 1 << 16
};

const char *output_printable(struct hpci_buffer *scratch, const char *text)
{
    hpci_buffer_truncate(scratch, 0);
    hpci_escape_terminal(scratch, text);
    or_die(hpci_buffer_status(scratch));
    return hpci_buffer_string(scratch);
}

const char *output_build_id(const struct catalog *catalog, const struct image *image)
{
    bool has_boot_id = image->kind == IMAGE_KERNEL || image->kind == IMAGE_JIT;

    return has_boot_id ? "" : catalog_text(catalog, image->build_id);
}

void output_markup(FILE *out, const char *text)
{
    struct hpci_buffer escaped = {0};

    hpci_escape_xml(&escaped, text);
    output_finish(&escaped, out);
}

void output_spill(struct hpci_buffer *buffer, FILE *out)
{
    if (buffer->size < SPILL_SIZE)
        return;
    fwrite(buffer->data, 1, buffer->size - 1, out);
    buffer->data[0] = buffer->data[buffer->size - 1];
    hpci_buffer_truncate(buffer, 1);
}

void output_finish(struct hpci_buffer *buffer, FILE *out)
{
    or_die(hpci_buffer_status(buffer));
    fwrite(hpci_buffer_string(buffer), 1, buffer->size, out);
    hpci_buffer_free(buffer);
}
