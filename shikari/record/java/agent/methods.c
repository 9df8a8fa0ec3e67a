#include "shikari/record/java/agent/methods.h"

#include "shikari/record/java/agent/log.h"
#include "shikari/record/java/agent/untraced.h"

#include <string.h>

static void add_text(struct hpci_buffer *out, const char *text)
{
    hpci_buffer_text(out, text ? text : "");
    hpci_buffer_char(out, '\0');
}

static void add_method(const struct agent *agent, struct hpci_buffer *out, jmethodID id,
                       const char *class_signature, const char *source_file)
{
    jvmtiEnv *jvmti = agent->jvmti;
    char *name = NULL, *signature = NULL;
    jvmtiLineNumberEntry *lines = NULL;
    jint count = 0;

    if ((*jvmti)->GetMethodName(jvmti, id, &name, &signature, NULL) != JVMTI_ERROR_NONE)
        return;
    (*jvmti)->GetLineNumberTable(jvmti, id, &count, &lines);
    struct java_method method = {.id = (uintptr_t)id, .line_count = (uint32_t)count};
    hotspot_locate_method(&agent->hotspot, &method);
    const size_t record = log_begin(out, JAVA_METHOD, &method, sizeof method);
    for (jint i = 0; i < count; i++) {
        const struct java_line line = {(uint16_t)lines[i].start_location,
                                       (uint16_t)lines[i].line_number};
        hpci_buffer_add(out, &line, sizeof line);
    }
    add_text(out, class_signature);
    add_text(out, source_file);
    add_text(out, name);
    add_text(out, signature);
    log_end(out, record);
    agent_release(agent, lines);
    agent_release(agent, name);
    agent_release(agent, signature);
}

/* Only after the write, so that no other thread's record can use an id before its description. */
static void remember(struct agent *agent, const jmethodID *methods, jint count)
{
    pthread_mutex_lock(&agent->lock);
    for (jint i = 0; i < count && agent->log >= 0; i++)
        hpci_map_put(&agent->described, (uintptr_t)methods[i],
                     hotspot_method_address(&agent->hotspot, (uintptr_t)methods[i]));
    pthread_mutex_unlock(&agent->lock);
}

static void describe_some(struct agent *agent, jclass class, const jmethodID *methods, jint count)
{
    jvmtiEnv *jvmti = agent->jvmti;
    char *signature = NULL, *source_file = NULL;
    struct hpci_buffer out = {0};

    (*jvmti)->GetClassSignature(jvmti, class, &signature, NULL);
    (*jvmti)->GetSourceFileName(jvmti, class, &source_file);
    for (jint i = 0; i < count; i++)
        add_method(agent, &out, methods[i], signature, source_file);
    if (log_write(agent, &out))
        remember(agent, methods, count);
    agent_release(agent, signature);
    agent_release(agent, source_file);
}

static void describe_class(struct agent *agent, jclass class)
{
    jmethodID *methods = NULL;
    jint count = 0;

    if ((*agent->jvmti)->GetClassMethods(agent->jvmti, class, &count, &methods) ==
            JVMTI_ERROR_NONE &&
        count > 0)
        describe_some(agent, class, methods, count);
    agent_release(agent, methods);
}

void methods_describe(struct agent *agent, jmethodID method)
{
    jclass class;

    if (!method)
        return;
    pthread_mutex_lock(&agent->lock);
    const uint64_t *address = hpci_map_find(&agent->described, (uintptr_t)method);
    const bool is_new = !address;
    const bool is_redefined =
        address && *address != hotspot_method_address(&agent->hotspot, (uintptr_t)method);
    pthread_mutex_unlock(&agent->lock);
    if ((!is_new && !is_redefined) ||
        (*agent->jvmti)->GetMethodDeclaringClass(agent->jvmti, method, &class) != JVMTI_ERROR_NONE)
        return;
    /* No event tells of a redefinition, which moves all the methods of a class. */
    if (is_redefined)
        describe_class(agent, class);
    describe_some(agent, class, &method, 1);
}

void methods_describe_loaded(struct agent *agent, JNIEnv *jni)
{
    jclass *classes = NULL;
    jint count = 0;

    (*agent->jvmti)->GetLoadedClasses(agent->jvmti, &count, &classes);
    for (jint i = 0; i < count; i++) {
        describe_class(agent, classes[i]);
        (*jni)->DeleteLocalRef(jni, classes[i]);
    }
    agent_release(agent, classes);
}

void JNICALL methods_on_class_prepare(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jclass class)
{
    UNTRACED;
    (void)jni;
    (void)thread;
    describe_class(agent_of(jvmti), class);
}
