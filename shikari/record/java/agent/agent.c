#include "shikari/record/java/agent/agent.h"

#include <string.h>

struct agent *agent_of(jvmtiEnv *jvmti)
{
    void *agent = NULL;

    (*jvmti)->GetEnvironmentLocalStorage(jvmti, &agent);
    return agent;
}

char *agent_option(const struct agent *agent, const char *name)
{
    const size_t length = strlen(name);

    for (const char *at = agent->options; *at; at += *at == ';') {
        const size_t size = strcspn(at, ";");
        if (size > length && at[length] == '=' && memcmp(at, name, length) == 0)
            return strndup(at + length + 1, size - length - 1);
        at += size;
    }
    return NULL;
}
