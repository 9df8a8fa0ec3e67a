#include "shikari/record/java/launch.h"

#include "base/error.h"
#include "base/file.h"
#include "base/procfs.h"
#include "shikari/symbols/safe_open.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static int copy_agent(struct java_launch *launch, const char *agent)
{
    int tmp = open("/tmp", O_PATH | O_DIRECTORY | O_CLOEXEC);
    int status = agent_folder_make(&launch->folder, tmp);

    if (status >= 0 && (status = agent_folder_copy(&launch->folder, agent)) < 0)
        agent_folder_remove(&launch->folder);
    launch->has_copy = status >= 0;
    if (status < 0)
        hpci_close(&tmp);
    return status;
}

/* Root's descendants may become other users. The option cannot quote every path. */
int java_launch_add_option(struct java_launch *launch, struct jvms *jvms, const char *agent,
                           struct hpci_buffer *out)
{
    const char *socket_name = jvms_open_socket(jvms);
    const bool needs_copy = strpbrk(agent, "=\"") || (geteuid() == 0 && !path_is_public(agent));
    const int status = !socket_name ? -errno : needs_copy ? copy_agent(launch, agent) : 0;

    if (status < 0)
        return status;
    if (needs_copy)
        hpci_buffer_printf(out, "\"-agentpath:%s/" AGENT_FOLDER_COPY "=", launch->folder.path);
    else
        hpci_buffer_printf(out, "\"-agentpath:%s=", agent);
    jvms_add_agent_options(jvms, socket_name, out);
    hpci_buffer_char(out, '"');
    return 0;
}

static int fail_if_using(int pid, void *path)
{
    struct hpci_buffer variables = {0};

    hpci_proc_load(hpci_proc_live_id(pid), 0, "environ", &variables);
    const bool is_using =
        variables.data && memmem(variables.data, variables.size, path, strlen(path));
    hpci_buffer_free(&variables);
    return is_using ? -EBUSY : 0;
}

void java_launch_end(struct java_launch *launch)
{
    if (!launch->has_copy)
        return;
    if (hpci_proc_each(0, fail_if_using, launch->folder.path) != -EBUSY)
        agent_folder_remove(&launch->folder);
    hpci_close(&launch->folder.fd);
    hpci_close(&launch->folder.tmp);
    launch->has_copy = false;
}
