#include "base/json.h"

#include <inttypes.h>
#include <string.h>

#include "base/escape.h"
#include "base/number.h"

static void begin_value(struct hpci_buffer *out, const char *key)
{
    if (out->size && !strchr("{[,:\n=( >", out->data[out->size - 1]))
        hpci_buffer_char(out, ',');
    if (key) {
        hpci_escape_json(out, key);
        hpci_buffer_char(out, ':');
    }
}

static void add_token(struct hpci_buffer *out, const char *key, const char *token)
{
    begin_value(out, key);
    hpci_buffer_text(out, token);
}

void hpci_json_object(struct hpci_buffer *out, const char *key)
{
    add_token(out, key, "{");
}

void hpci_json_object_end(struct hpci_buffer *out)
{
    hpci_buffer_char(out, '}');
}

void hpci_json_array(struct hpci_buffer *out, const char *key)
{
    add_token(out, key, "[");
}

void hpci_json_array_end(struct hpci_buffer *out)
{
    hpci_buffer_char(out, ']');
}

void hpci_json_string(struct hpci_buffer *out, const char *key, const char *value)
{
    add_token(out, key, value ? "" : "null");
    if (value)
        hpci_escape_json(out, value);
}

void hpci_json_number(struct hpci_buffer *out, const char *key, double value)
{
    const struct hpci_number number = hpci_format_exact(value);

    add_token(out, key, *number.text ? number.text : "null");
}

void hpci_json_integer(struct hpci_buffer *out, const char *key, int64_t value)
{
    begin_value(out, key);
    hpci_buffer_printf(out, "%" PRId64, value);
}

void hpci_json_unsigned(struct hpci_buffer *out, const char *key, uint64_t value)
{
    begin_value(out, key);
    hpci_buffer_printf(out, "%" PRIu64, value);
}

void hpci_json_bool(struct hpci_buffer *out, const char *key, bool value)
{
    add_token(out, key, value ? "true" : "false");
}
