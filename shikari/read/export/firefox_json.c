#include "shikari/read/export/firefox_json.h"

#include "shikari/read/views/output.h"

void firefox_text(struct firefox *file, const char *key, const char *text)
{
    hpci_json_string(&file->json, key, output_printable(&file->scratch, text));
}

void firefox_milliseconds(struct firefox *file, const char *key, uint64_t ns)
{
    hpci_json_unsigned(&file->json, key, ns / 1000000);
    if (ns % 1000000)
        hpci_buffer_char(&file->json, '.');
    for (uint64_t rest = ns % 1000000, place = 100000; rest; rest %= place, place /= 10)
        hpci_buffer_char(&file->json, (char)('0' + rest / place));
}

void firefox_begin_table(struct firefox *file, const char *key, uint32_t rows)
{
    hpci_json_object(&file->json, key);
    hpci_json_unsigned(&file->json, "length", rows);
}

void firefox_column(struct firefox *file, const char *key, uint32_t rows, cell_reader *read)
{
    hpci_json_array(&file->json, key);
    for (uint32_t row = 0; row < rows; row++) {
        int64_t cell = read(file, row);

        if (cell == NULL_CELL)
            hpci_json_string(&file->json, NULL, NULL);
        else
            hpci_json_integer(&file->json, NULL, cell);
        output_spill(&file->json, file->out);
    }
    hpci_json_array_end(&file->json);
}

void firefox_constant(struct firefox *file, const char *key, uint32_t rows, const char *value)
{
    hpci_json_array(&file->json, key);
    for (uint32_t row = 0; row < rows; row++) {
        hpci_buffer_text(&file->json, row ? "," : "");
        hpci_buffer_text(&file->json, value);
        output_spill(&file->json, file->out);
    }
    hpci_json_array_end(&file->json);
}
