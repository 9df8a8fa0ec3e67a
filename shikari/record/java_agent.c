#include "shikari/record/java_agent.h"

#include "cli/exit.h"
#include "shikari/record/java/attach.h"
#include "shikari/record/java/frames.h"
#include "shikari/record/own_library.h"
#include "shikari/record/recorder.h"

#include <string.h>

#ifdef HAVE_JVMTI
static char *find_agent(void)
{
    return own_library_find("/record/java/agent", "java");
}
#else
static char *find_agent(void)
{
    hpci_fail(ENOSYS, "this build has none; install default-jdk-headless and build shikari again");
    return NULL;
}
#endif

void java_agent_launch(struct recorder *recorder)
{
    struct java_agent *java = &recorder->java;
    struct hpci_buffer option = {0};
    char *agent = find_agent();

    if (agent && java_launch_add_option(&java->launch, java->jvms, agent, &option) >= 0) {
        or_die(hpci_buffer_status(&option));
        environment_prepend(&recorder->environment, "JAVA_TOOL_OPTIONS", option.data);
    } else {
        java->problem = must(strdup(hpc_last_error()));
    }
    hpci_buffer_free(&option);
    free(agent);
}

static void note_no_agent(struct recorder *recorder, int32_t pid, const char *why)
{
    recorder->java.has_noted = true;
    recorder_note(recorder,
                  "Java process %d runs without shikari's agent, so only a perf map can name its "
                  "methods: %s.",
                  pid, why);
}

bool java_agent_attach(struct recorder *recorder, const hpc_target *target)
{
    const int *pids;
    const size_t count = hpc_target_processes(target, &pids);
    bool has_jvm = false;

    for (size_t i = 0; i < count; i++) {
        const struct candidate candidate = candidate_examine(pids[i]);
        if (!candidate.is_jvm)
            continue;
        has_jvm = true;
        char *agent = find_agent();
        if (!agent || attach_agent(recorder->java.jvms, &candidate, agent) < 0) {
            free(recorder->java.problem);
            recorder->java.problem = must(strdup(hpc_last_error()));
            note_no_agent(recorder, pids[i], recorder->java.problem);
        }
        free(agent);
    }
    return has_jvm;
}

void java_agent_note(struct recorder *recorder)
{
    struct java_agent *java = &recorder->java;
    const struct jvms_shortfall shortfall = jvms_shortfall(java->jvms);

    if (shortfall.without_agent && !java->has_noted)
        note_no_agent(recorder, shortfall.without_agent,
                      java->problem
                          ?: "it needs Java 17 or later, with shikari's JAVA_TOOL_OPTIONS "
                             "and network namespace; or else attach with --jit -p PID");
    if (shortfall.without_code)
        recorder_note(recorder,
                      "Java process %d is not HotSpot 17 or later, so only a perf map can name its "
                      "methods; run the program on such a JVM.",
                      shortfall.without_code);
    if (shortfall.has_any && (shortfall.without_bytecodes || !JAVA_UNWINDS))
        recorder_note(recorder, "Java methods that were still interpreted show as Interpreter; "
                                "their names need x86-64 and Java 17 to 25.");
    if (shortfall.cut_short)
        recorder_note(recorder,
                      "Java process %d described more than 1 GiB of methods and code, or damaged "
                      "the descriptions, so later ones have no names; record a shorter run.",
                      shortfall.cut_short);
}
