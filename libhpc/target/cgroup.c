#include "target/cgroup.h"

#include "base/error.h"
#include "base/procfs.h"
#include "kernel/descriptor.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct hierarchy {
    char root[1024]; /* the cgroup that the mount shows at its top */
    char point[1024];
    bool unified;
};

static bool lies_below(const char *path, const char *top)
{
    size_t length = strlen(top);
    return strncmp(path, top, length) == 0 && (path[length] == '\0' || path[length] == '/');
}

/* The controller belongs to version 2 unless a version 1 hierarchy has claimed it. */
static bool find_hierarchy(struct hierarchy *found)
{
    FILE *mounts = fopen("/proc/self/mountinfo", "re");
    if (!mounts)
        return false;
    char *line = NULL;
    size_t capacity = 0;
    bool any = false;
    while (getline(&line, &capacity, mounts) > 0) {
        const char *legacy = strstr(line, " - cgroup ");
        struct hierarchy mount = {.unified = strstr(line, " - cgroup2 ") != NULL};
        bool better = mount.unified ? !any : legacy && strstr(legacy, "perf_event");
        if (better && sscanf(line, "%*s %*s %*s %1023s %1023s", mount.root, mount.point) == 2) {
            *found = mount;
            any = true;
        }
    }
    free(line);
    fclose(mounts);
    return any;
}

static char *find_directory(const struct hierarchy *hierarchy, const char *name)
{
    char joined[PATH_MAX];
    if (snprintf(joined, sizeof joined, "%s/%s", hierarchy->point, name) >= (int)sizeof joined)
        return NULL;
    const char *candidates[] = {joined, name};
    for (size_t i = 0; i < 2; i++) {
        char *directory = realpath(candidates[i], NULL);
        if (directory && lies_below(directory, hierarchy->point))
            return directory;
        free(directory);
    }
    return NULL;
}

int hpci_cgroup_open(struct hpci_cgroup *cgroup, const char *name)
{
    struct hierarchy hierarchy;
    if (!find_hierarchy(&hierarchy))
        return hpci_fail(ENOENT, "no cgroup hierarchy with the perf_event controller is mounted; "
                                 "mount cgroup2, or measure the processes instead");
    char *directory = *name ? find_directory(&hierarchy, name) : NULL;
    if (!directory)
        return hpci_fail(ENOENT,
                         "there is no cgroup '%s' under %s; /proc/PID/cgroup names a process's",
                         name, hierarchy.point);
    *cgroup = (struct hpci_cgroup){.directory = directory, .unified = hierarchy.unified};
    cgroup->fd = hpci_fd_keep(open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    if (cgroup->fd < 0)
        return hpci_fail_errno("cannot open the cgroup %s", directory);
    char *path;
    if (asprintf(&path, "%s%s", strcmp(hierarchy.root, "/") == 0 ? "" : hierarchy.root,
                 directory + strlen(hierarchy.point)) < 0)
        return hpci_fail_memory();
    cgroup->path = path;
    return 0;
}

/* A line is NUMBER:CONTROLLERS:PATH, with no controllers for version 2. */
static bool line_matches(const struct hpci_cgroup *cgroup, char *line)
{
    strsep(&line, ":");
    const char *controllers = strsep(&line, ":");
    const char *path = strsep(&line, "\n");
    if (!path)
        return false;
    bool ours = cgroup->unified ? !*controllers : strstr(controllers, "perf_event") != NULL;
    return ours && lies_below(path, cgroup->path);
}

bool hpci_cgroup_contains(const struct hpci_cgroup *cgroup, int pid)
{
    struct hpci_buffer text = {0};
    bool inside = false;
    hpci_proc_load(hpci_proc_live_id(pid), 0, "cgroup", &text);
    for (char *rest = text.data; rest && !inside;)
        inside = line_matches(cgroup, strsep(&rest, "\n"));
    hpci_buffer_free(&text);
    return inside;
}

void hpci_cgroup_close(struct hpci_cgroup *cgroup)
{
    if (cgroup->directory && cgroup->fd >= 0)
        hpci_fd_release(cgroup->fd);
    free(cgroup->directory);
    free(cgroup->path);
}
