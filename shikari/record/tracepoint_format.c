/* Reads a tracepoint's format, with libtraceevent. */
#include "base/error.h"
#include "base/text.h"
#include "cli/exit.h"
#include "shikari/record/tracepoint.h"

#ifdef HAVE_TRACEEVENT

#include <stdio.h>
#include <string.h>
#include <traceevent/event-parse.h>

/* The format gives each argument of a system call as an unsigned word, whatever its type. */
static void correct_by_type(struct tracepoint_field *field, const char *type)
{
    static const struct {
        const char *name;
        enum field_form form;
        uint32_t size;
    } types[] = {
        {"int", FORM_SIGNED, 4},
        {"pid_t", FORM_SIGNED, 4},
        {"clockid_t", FORM_SIGNED, 4},
        {"key_serial_t", FORM_SIGNED, 4},
        {"long", FORM_SIGNED, 8},
        {"off_t", FORM_SIGNED, 8},
        {"loff_t", FORM_SIGNED, 8},
        {"unsigned", FORM_UNSIGNED, 4},
        {"unsigned int", FORM_UNSIGNED, 4},
        {"u32", FORM_UNSIGNED, 4},
        {"uid_t", FORM_UNSIGNED, 4},
        {"gid_t", FORM_UNSIGNED, 4},
        {"umode_t", FORM_UNSIGNED, 2},
    };

    type += hpci_starts_with(type, "const ") ? strlen("const ") : 0;
    for (size_t i = 0; i < HPCI_COUNT_OF(types) && field->size == sizeof(uint64_t); i++)
        if (strcmp(type, types[i].name) == 0) {
            field->form = types[i].form;
            field->size = field->element_size = types[i].size;
        }
}

/* libtraceevent also takes arrays of u8 for strings, though they hold such things as addresses. */
static enum field_form form_of(const struct tep_format_field *given)
{
    if (given->flags & TEP_FIELD_IS_POINTER)
        return FORM_POINTER;
    if ((given->flags & TEP_FIELD_IS_STRING) && strstr(given->type, "char") &&
        !strstr(given->type, "unsigned"))
        return FORM_TEXT;
    return given->flags & TEP_FIELD_IS_SIGNED ? FORM_SIGNED : FORM_UNSIGNED;
}

static struct tracepoint_field convert(const struct tep_format_field *given, const char *name)
{
    const bool is_array = given->flags & TEP_FIELD_IS_ARRAY;
    const uint32_t element = is_array ? given->elementsize : (uint32_t)given->size;
    struct tracepoint_field field = {
        .form = form_of(given),
        .offset = (uint32_t)given->offset,
        .size = (uint32_t)given->size,
        .element_size = element == 2 || element == 4 || element == 8 ? element : 1,
    };

    snprintf(field.name, sizeof field.name, "%s", name);
    if (given->flags & TEP_FIELD_IS_DYNAMIC)
        field.place = strstr(given->type, "__rel_loc") ? PLACE_RELATIVE : PLACE_ABSOLUTE;
    if (!is_array)
        correct_by_type(&field, given->type);
    return field;
}

/* Newer kernels add what a system call's pointer NAME points to, as __NAME_val. Only names and
 * paths are taken, since the others may be the program's data. */
static const struct tep_format_field *with_text(const struct tep_format_field *field)
{
    char name[128];

    if (!strstr(field->name, "name") && !strstr(field->name, "path"))
        return field;
    snprintf(name, sizeof name, "__%s_val", field->name);
    return tep_find_field(field->event, name) ?: field;
}

static void add_fields(const struct tep_format_field *first, tracepoint_fields *fields)
{
    for (const struct tep_format_field *field = first; field; field = field->next)
        if (!hpci_starts_with(field->name, "__"))
            or_die(HPCI_PUSH(fields, convert(with_text(field), field->name)));
}

/* The text that follows the fields says how to print them, and is often beyond the parser. */
static int parse(const char *format, bool common, tracepoint_fields *fields)
{
    const char *printing = strstr(format, "\nprint fmt:");
    struct tep_handle *parser = must(tep_alloc());
    struct tep_event *event = NULL;
    struct hpci_buffer text = {0};

    hpci_buffer_add(&text, format, printing ? (size_t)(printing - format) : strlen(format));
    hpci_buffer_text(&text, "\nprint fmt: \"\"\n");
    or_die(hpci_buffer_status(&text));
    tep_set_long_size(parser, sizeof(long));
    const bool is_read = tep_parse_format(parser, &event, text.data, text.size, "") == 0;
    if (is_read)
        add_fields(common ? event->format.common_fields : event->format.fields, fields);
    tep_free(parser);
    hpci_buffer_free(&text);
    return is_read ? 0 : hpci_fail(EINVAL, "libtraceevent cannot read the format; get a newer one");
}

#else

static int parse(const char *format, bool common, tracepoint_fields *fields)
{
    (void)format, (void)common, (void)fields;
    return hpci_fail(ENOTSUP, "this shikari was built without libtraceevent; install "
                              "libtraceevent-dev and build it again");
}

#endif

int tracepoint_read_fields(const struct hpc_sampler_info *info, bool common,
                           tracepoint_fields *fields)
{
    if (!(info->traits & HPC_SAMPLER_HAS_FIELDS))
        return hpci_fail(EPERM, "this user may not see a tracepoint's fields; record as root, or "
                                "set kernel.perf_event_paranoid to -1");
    return parse(info->format, common, fields);
}
