/* The agent's entry points, which connect to shikari and ask the JVM for its events. */
#include "shikari/record/java/agent/classes.h"
#include "shikari/record/java/agent/code.h"
#include "shikari/record/java/agent/log.h"
#include "shikari/record/java/agent/methods.h"
#include "shikari/record/java/agent/objects.h"
#include "shikari/record/java/agent/untraced.h"

#include <stdlib.h>
#include <string.h>

enum {
    SMALLEST_PAGE = 4096
};

static void enable(jvmtiEnv *jvmti, jvmtiEvent event)
{
    (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, event, NULL);
}

static void describe_the_past(struct agent *agent, JNIEnv *jni)
{
    UNTRACED;
    jvmtiEnv *jvmti = agent->jvmti;
    const struct java_ready ready = hotspot_ready(&agent->hotspot);
    struct hpci_buffer out = {0};

    methods_describe_loaded(agent, jni);
    (*jvmti)->GenerateEvents(jvmti, JVMTI_EVENT_DYNAMIC_CODE_GENERATED);
    (*jvmti)->GenerateEvents(jvmti, JVMTI_EVENT_COMPILED_METHOD_LOAD);
    log_end(&out, log_begin(&out, JAVA_READY, &ready, sizeof ready));
    log_write(agent, &out);
}

static void JNICALL on_vm_init(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread)
{
    (void)thread;
    describe_the_past(agent_of(jvmti), jni);
}

/* While compiled methods are reported, HotSpot also notes the lines between its safepoints. */
static void listen_to_events(struct agent *agent)
{
    jvmtiEnv *jvmti = agent->jvmti;
    const jvmtiCapabilities capabilities = {.can_generate_compiled_method_load_events = 1,
                                            .can_get_line_numbers = 1,
                                            .can_get_source_file_name = 1};
    const jvmtiEventCallbacks callbacks = {
        .VMInit = on_vm_init,
        .ClassPrepare = methods_on_class_prepare,
        .CompiledMethodLoad = code_on_method_load,
        .CompiledMethodUnload = code_on_method_unload,
        .DynamicCodeGenerated = code_on_stub,
    };

    (*jvmti)->AddCapabilities(jvmti, &capabilities);
    (*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks);
    enable(jvmti, JVMTI_EVENT_VM_INIT);
    if (!(agent->hotspot.abilities & JAVA_KNOWS_CODE))
        return;
    enable(jvmti, JVMTI_EVENT_CLASS_PREPARE);
    enable(jvmti, JVMTI_EVENT_COMPILED_METHOD_LOAD);
    enable(jvmti, JVMTI_EVENT_COMPILED_METHOD_UNLOAD);
    enable(jvmti, JVMTI_EVENT_DYNAMIC_CODE_GENERATED);
}

/* A JVM that inherited the option from a recording that is over gets no JVMTI environment. */
static struct agent *start(JavaVM *vm, const char *options)
{
    struct agent *agent = calloc(1, sizeof *agent);

    if (!agent)
        return NULL;
    pthread_mutex_init(&agent->lock, NULL);
    agent->options = strdup(options ? options : "");
    if (agent->options && log_open(agent)) {
        if ((*vm)->GetEnv(vm, (void **)&agent->jvmti, JVMTI_VERSION_1_2) == JNI_OK) {
            (*agent->jvmti)->SetEnvironmentLocalStorage(agent->jvmti, agent);
            hotspot_examine(&agent->hotspot, agent->jvmti);
            listen_to_events(agent);
            objects_start(agent, vm);
            classes_start(agent, vm);
            return agent;
        }
        log_close(agent);
    }
    free(agent->options);
    free(agent);
    return NULL;
}

/* The kernel's copy of a stack stops at a page that was never touched, and the function that starts
 * the JVM has one in its frame. */
static void touch_stack(void)
{
    const volatile char *at = __builtin_frame_address(0);
    pthread_attr_t attributes;
    void *low;
    size_t size;

    if (pthread_getattr_np(pthread_self(), &attributes) != 0)
        return;
    if (pthread_attr_getstack(&attributes, &low, &size) == 0)
        for (; (uintptr_t)at - (uintptr_t)low < size; at += SMALLEST_PAGE)
            (void)*at;
    pthread_attr_destroy(&attributes);
}

/* Any other result would end the JVM. */
JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved)
{
    UNTRACED;
    (void)reserved;
    if (start(vm, options))
        touch_stack();
    return JNI_OK;
}

/* After any other result the JVM would unload code that its callbacks point to. */
JNIEXPORT jint JNICALL Agent_OnAttach(JavaVM *vm, char *options, void *reserved)
{
    struct agent *agent = start(vm, options);
    JNIEnv *jni;

    (void)reserved;
    if (agent && (*vm)->GetEnv(vm, (void **)&jni, JNI_VERSION_1_6) == JNI_OK)
        describe_the_past(agent, jni);
    return JNI_OK;
}
