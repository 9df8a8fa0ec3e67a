#include "simulator/process/exec.h"

#include "simulate/program.h"
#include "simulator/base/system.h"
#include "simulator/process/launcher.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static const char *value_of(const char *entry, const char *name)
{
    const size_t length = strlen(name);

    return strncmp(entry, name, length) == 0 && entry[length] == '=' ? entry + length + 1 : NULL;
}

/* A loader that cannot load the module complains on the program's standard error, or gives up. A
 * static or privileged program ignores the variables, and its children may still be simulated. */
static bool may_name_module(enum hpci_program_kind kind)
{
    return kind != HPCI_PROGRAM_OTHER_ARCHITECTURE && kind != HPCI_PROGRAM_OTHER_LIBC &&
           SYSTEM_CALL(SYS_faccessat, AT_FDCWD, launcher->module, R_OK) == 0;
}

/* Writes the loader's variable, with or without the module, and with the other entries of `list`.
 * Returns whether it lists anything. */
static bool write_loader_variable(char *out, const char *list, bool with_module)
{
    const char *const module = launcher->module;
    char *const start = stpcpy(stpcpy(out, launcher->loader_variable), "=");

    out = stpcpy(start, with_module ? module : "");
    while (*(list += strspn(list, ":"))) {
        const size_t length = strcspn(list, ":");

        if (length != strlen(module) || memcmp(list, module, length) != 0) {
            out = mempcpy(stpcpy(out, out > start ? ":" : ""), list, length);
            *out = '\0';
        }
        list += length;
    }
    return out > start;
}

static void replace_environment(struct exec *exec, bool with_module)
{
    char *const *const old = exec->environment;
    const char *list = "";
    bool names_launcher = false;
    size_t count = 0;

    for (; old && old[count]; count++) {
        list = value_of(old[count], launcher->loader_variable) ?: list;
        names_launcher |= value_of(old[count], HPCI_SIMULATOR_VARIABLE) != NULL;
    }
    if (names_launcher && with_module && strstr(list, launcher->module))
        return;
    exec->memory_size = (count + 3) * sizeof *old + 2 * sizeof launcher->module + strlen(list);
    if (!(exec->memory = pages_new(exec->memory_size)))
        return;
    char **entry = exec->environment = exec->memory;
    char *const loader = (char *)(entry + count + 3);
    for (size_t i = 0; i < count; i++)
        if (!value_of(old[i], launcher->loader_variable))
            *entry++ = old[i];
    if (write_loader_variable(loader, list, with_module))
        *entry++ = loader;
    if (with_module && !names_launcher)
        *entry = launcher_variable;
}

void exec_prepare(struct exec *exec, struct hpci_simulated_thread *own)
{
    /* The kernel answers a bad address with EFAULT. */
    if (!is_readable((uint64_t)exec->path, 1) ||
        (exec->environment && !is_readable((uint64_t)exec->environment, sizeof(char *))))
        return;
    const size_t length = strnlen(exec->path, sizeof own->program - 1);
    *(char *)mempcpy(own->program, exec->path, length) = '\0';
    const enum hpci_program_kind kind = hpci_program_kind(exec->folder, exec->path);
    own->runs_natively = kind != HPCI_PROGRAM_SUITABLE;
    own->state = HPCI_SLOT_EXECUTING;
    replace_environment(exec, may_name_module(kind));
}

void exec_free(struct exec *exec)
{
    pages_free(exec->memory, exec->memory_size);
    exec->memory = NULL;
}
