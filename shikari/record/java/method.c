#include "shikari/record/java/method.h"

#include "base/array.h"
#include "base/map.h"
#include "cli/exit.h"

#include <string.h>

struct method *method_parse(const void *body, size_t size)
{
    struct java_method about;

    if (size < sizeof about)
        return NULL;
    memcpy(&about, body, sizeof about);
    size -= sizeof about;
    struct method *method = must(malloc(sizeof *method + size));
    const char *rest = memcpy(method + 1, (const char *)body + sizeof about, size);
    const char **texts[] = {&method->class_signature, &method->source_file, &method->name,
                            &method->signature};
    uint64_t at = (uint64_t)about.line_count * sizeof *method->lines;

    *method = (struct method){.about = about, .lines = (const struct java_line *)rest};
    for (size_t i = 0; i < HPCI_COUNT_OF(texts); i++) {
        if (at >= size || !memchr(rest + at, '\0', size - at)) {
            free(method);
            return NULL;
        }
        *texts[i] = rest + at;
        at += strlen(rest + at) + 1;
    }
    method->name_hash = hpci_hash_bytes(*texts[0], (size_t)(rest + at - *texts[0]));
    return method;
}

/* A class file may list its lines in any order. */
uint32_t method_line_at(const struct method *method, int32_t bci)
{
    const struct java_line *best = NULL;

    for (const struct java_line *line = method->lines;
         line < method->lines + method->about.line_count; line++)
        if (line->bci <= (bci < 0 ? 0 : bci) && (!best || line->bci > best->bci))
            best = line;
    return best ? best->line : 0;
}

uint32_t method_first_line(const struct method *method)
{
    return method_line_at(method, 0);
}

static const char *primitive_name(char letter)
{
    static const char letters[] = "BCDFIJSZV";
    static const char *const names[] = {"byte", "char",  "double",  "float", "int",
                                        "long", "short", "boolean", "void"};
    const char *found = strchr(letters, letter);

    return letter && found ? names[found - letters] : "?";
}

/* A hidden class, such as a lambda's, has a dot in its signature where its name has a slash. */
static const char *add_class(const char *name, struct hpci_buffer *out)
{
    for (; *name && *name != ';'; name++)
        hpci_buffer_char(out, (char)(*name == '/' ? '.' : *name == '.' ? '/' : *name));
    return name;
}

const char *java_add_type(const char *signature, struct hpci_buffer *out)
{
    const size_t dimensions = strspn(signature, "[");
    const char *at = signature + dimensions;

    if (*at == 'L')
        at = add_class(at + 1, out);
    else
        hpci_buffer_text(out, primitive_name(*at));
    hpci_buffer_repeat(out, "[]", dimensions);
    return at + (*at != '\0');
}

void method_add_name(const struct method *method, struct hpci_buffer *out)
{
    const char *parameters = method->signature + (method->signature[0] == '(');
    const char *end = strchrnul(parameters, ')');

    java_add_type(end + (*end != '\0'), out);
    hpci_buffer_char(out, ' ');
    java_add_type(method->class_signature, out);
    hpci_buffer_printf(out, ".%s(", method->name);
    for (const char *at = parameters; at < end;) {
        hpci_buffer_text(out, at > parameters ? ", " : "");
        at = java_add_type(at, out);
    }
    hpci_buffer_char(out, ')');
}

void method_add_path(const struct method *method, struct hpci_buffer *out)
{
    const char *class = method->class_signature + (method->class_signature[0] == 'L');
    const char *slash = strrchr(class, '/');

    if (!*method->source_file)
        return;
    hpci_buffer_add(out, class, slash ? (size_t)(slash + 1 - class) : 0);
    hpci_buffer_text(out, method->source_file);
}
