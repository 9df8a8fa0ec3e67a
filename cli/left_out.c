#include "cli/left_out.h"

#include "base/procfs.h"
#include "cli/exit.h"

static void add_example(struct hpci_buffer *note, int pid, const char *lead)
{
    struct hpci_task_stat stat;
    if (pid && hpci_proc_stat(pid, pid, &stat) == 0)
        hpci_buffer_printf(note, " (%s%s)", lead, stat.name);
}

char *cli_note_earlier_descendants(const hpc_target *target, const char *fate)
{
    struct hpci_buffer note = {0};
    int pid;
    const int count = hpc_target_left_out(target, &pid);
    if (count <= 0)
        return NULL;
    hpci_buffer_printf(&note, "the target already had %d descendant%s", count,
                       count > 1 ? "s" : "");
    add_example(&note, pid, count > 1 ? "such as " : "");
    hpci_buffer_printf(&note, ", which %s %s; add --children", count > 1 ? "are" : "is", fate);
    return must(hpci_buffer_take(&note));
}

char *cli_note_surviving_descendants(const hpc_target *target)
{
    struct hpci_buffer note = {0};
    int pid;
    if (hpc_target_left_out(target, &pid) <= 0)
        return NULL;
    hpci_buffer_text(&note, "the target ended while a descendant");
    add_example(&note, pid, "");
    hpci_buffer_text(&note, " was still running, whose later work is left out; add --children to "
                            "measure until all have ended");
    return must(hpci_buffer_take(&note));
}
