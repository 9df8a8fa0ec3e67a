#include "shikari/record/environment.h"

#include "base/buffer.h"
#include "cli/exit.h"

#include <string.h>

static const struct {
    const char *name, *options;
} runtimes[] = {
    {"JAVA_TOOL_OPTIONS",
     "-XX:+UnlockDiagnosticVMOptions -XX:+PreserveFramePointer -XX:+DumpPerfMapAtExit"},
};

static char **find(const environment *variables, const char *name)
{
    size_t length = strlen(name);

    for (size_t i = 0; i < variables->count; i++)
        if (strncmp(variables->items[i], name, length) == 0 && variables->items[i][length] == '=')
            return &variables->items[i];
    return NULL;
}

void environment_set(environment *variables, const char *name, const char *value)
{
    struct hpci_buffer text = {0};
    char **old = find(variables, name);

    hpci_buffer_printf(&text, "%s=%s", name, value);
    if (old) {
        free(*old);
        *old = must(hpci_buffer_take(&text));
        return;
    }
    or_die(HPCI_RESERVE(variables, variables->count + 2));
    variables->items[variables->count++] = must(hpci_buffer_take(&text));
    variables->items[variables->count] = NULL;
}

const char *environment_get(const environment *variables, const char *name)
{
    char **variable = find(variables, name);

    return variable ? *variable + strlen(name) + 1 : getenv(name);
}

void environment_prepend(environment *variables, const char *name, const char *options)
{
    const char *own = environment_get(variables, name);
    struct hpci_buffer value = {0};

    hpci_buffer_printf(&value, "%s%s%s", options, own ? " " : "", own ? own : "");
    or_die(hpci_buffer_status(&value));
    environment_set(variables, name, value.data);
    hpci_buffer_free(&value);
}

void environment_enable_jit_maps(environment *variables)
{
    for (size_t i = 0; i < HPCI_COUNT_OF(runtimes); i++)
        environment_prepend(variables, runtimes[i].name, runtimes[i].options);
    environment_set(variables, "PYTHONPERFSUPPORT", "1");
}

void environment_free(environment *variables)
{
    HPCI_EACH(variable, variables)
        free(*variable);
    HPCI_ARRAY_FREE(variables);
}
