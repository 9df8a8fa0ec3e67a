/* An exception leaves methods without their probes, and a virtual thread brings its own open calls
 * to each thread that carries it. After either, the open calls are read from the stack. */
#include "shikari/record/java/agent/probes.h"

#include "shikari/record/java/agent/methods.h"
#include "shikari/record/java/agent/probed_class.h"
#include "shikari/record/preload/java_probe.h"

#include <dlfcn.h>
#include <stdlib.h>

enum {
    ONLY_LINK = -1 /* as the first argument of the probe `enter` */
};

/* The JVM finds these by their names. It would print a warning if they were registered. */
JNIEXPORT void JNICALL Java_java_lang_ShikariProbes_enter(JNIEnv *jni, jclass class, jint high,
                                                          jint low);
JNIEXPORT void JNICALL Java_java_lang_ShikariProbes_leave(JNIEnv *jni, jclass class);

static struct {
    struct agent *agent;
    jvmtiEnv *jvmti;
    java_probe_sender *send;
    _Atomic(jmethodID) *by_number; /* NULL until a method is identified */
    pthread_mutex_t lock;
    struct hpci_map identified; /* a set of the same ids */
} probes = {.lock = PTHREAD_MUTEX_INITIALIZER};

static _Thread_local struct {
    uint32_t open_calls;
    bool is_stale; /* the calls that shikari takes to be open may be the wrong ones */
} thread;

static bool was_entered(const jvmtiFrameInfo *frame)
{
    if (frame->location < ENTER_PROBE_BYTES)
        return false;
    pthread_mutex_lock(&probes.lock);
    const bool has_probes = hpci_map_find(&probes.identified, (uintptr_t)frame->method);
    pthread_mutex_unlock(&probes.lock);
    return has_probes;
}

static void close_calls(void)
{
    if (thread.open_calls)
        probes.send(JAVA_PROBE_CLOSE_ALL, 0);
    thread.open_calls = 0;
    thread.is_stale = false;
}

static void reopen_calls(void)
{
    jvmtiEnv *jvmti = probes.jvmti;
    jint depth = 0;

    close_calls();
    (*jvmti)->GetFrameCount(jvmti, NULL, &depth);
    jvmtiFrameInfo *frames = calloc((size_t)depth + 1, sizeof *frames);
    if (frames &&
        (*jvmti)->GetStackTrace(jvmti, NULL, 0, depth, frames, &depth) == JVMTI_ERROR_NONE)
        while (depth--)
            if (was_entered(&frames[depth])) {
                probes.send(JAVA_PROBE_REOPEN, (uintptr_t)frames[depth].method);
                thread.open_calls++;
            }
    free(frames);
}

static void identify(uint32_t number, jmethodID method)
{
    methods_describe(probes.agent, method);
    pthread_mutex_lock(&probes.lock);
    hpci_map_put(&probes.identified, (uintptr_t)method, 0);
    pthread_mutex_unlock(&probes.lock);
    probes.by_number[number] = method;
}

void probes_identify_methods(jclass class)
{
    jvmtiEnv *jvmti = probes.jvmti;
    jmethodID *methods = NULL;
    jint count = 0;

    (*jvmti)->GetClassMethods(jvmti, class, &count, &methods);
    for (jint i = 0; i < count; i++) {
        unsigned char *code = NULL;
        jint size = 0;
        (*jvmti)->GetBytecodes(jvmti, methods[i], &size, &code);
        const uint32_t number = probed_code_number(code, (size_t)size);
        if (number < MAX_PROBED_METHODS)
            identify(number, methods[i]);
        agent_release(probes.agent, code);
    }
    agent_release(probes.agent, methods);
}

static jmethodID identify_caller(uint32_t number)
{
    jmethodID method = NULL;

    if (number % NUMBER_STEP == FIRST_BOOT_NUMBER)
        return NULL;
    (*probes.jvmti)->GetFrameLocation(probes.jvmti, NULL, 1, &method, &(jlocation){0});
    identify(number, method);
    return method;
}

JNIEXPORT void JNICALL Java_java_lang_ShikariProbes_enter(JNIEnv *jni, jclass class, jint high,
                                                          jint low)
{
    const uint32_t number = ((uint32_t)high << 15 | (uint32_t)low) % MAX_PROBED_METHODS;
    jmethodID method = probes.by_number[number];

    (void)jni;
    (void)class;
    if (high == ONLY_LINK)
        return;
    if (thread.is_stale)
        reopen_calls();
    thread.open_calls++;
    probes.send(JAVA_PROBE_ENTER, (uintptr_t)(method ? method : identify_caller(number)));
}

JNIEXPORT void JNICALL Java_java_lang_ShikariProbes_leave(JNIEnv *jni, jclass class)
{
    (void)jni;
    (void)class;
    if (thread.is_stale)
        reopen_calls();
    if (!thread.open_calls)
        return;
    thread.open_calls--;
    probes.send(JAVA_PROBE_LEAVE, 0);
}

/* Native code may catch it, of which no event tells. */
static void JNICALL on_throw(jvmtiEnv *jvmti, JNIEnv *jni, jthread self, jmethodID method,
                             jlocation location, jobject exception, jmethodID catcher,
                             jlocation catch_location)
{
    (void)jvmti, (void)jni, (void)self, (void)method, (void)location, (void)exception;
    (void)catcher, (void)catch_location;
    thread.is_stale |= thread.open_calls > 0;
}

static void JNICALL on_catch(jvmtiEnv *jvmti, JNIEnv *jni, jthread self, jmethodID method,
                             jlocation location, jobject exception)
{
    (void)jvmti, (void)jni, (void)self, (void)method, (void)location, (void)exception;
    if (thread.open_calls)
        reopen_calls();
}

static void JNICALL on_mount(jvmtiEnv *jvmti, ...)
{
    (void)jvmti;
    reopen_calls();
}

static void JNICALL on_unmount(jvmtiEnv *jvmti, ...)
{
    (void)jvmti;
    close_calls();
}

/* From Java 21. The headers may be older, so the capability is found as the bit after another. */
static void follow_virtual_threads(jvmtiEnv *jvmti)
{
    union {
        jvmtiCapabilities named;
        uint64_t bits;
    } capabilities = {.named.can_generate_sampled_object_alloc_events = 1};
    jvmtiExtensionEventInfo *events = NULL;
    jint count = 0;

    capabilities.bits <<= 1;
    (*jvmti)->GetExtensionEvents(jvmti, &count, &events);
    for (jint i = 0; i < count; i++) {
        const jint index = events[i].extension_event_index;
        const bool is_mount = !strcmp(events[i].id, "com.sun.hotspot.events.VirtualThreadMount");
        if (!is_mount && strcmp(events[i].id, "com.sun.hotspot.events.VirtualThreadUnmount") != 0)
            continue;
        (*jvmti)->AddCapabilities(jvmti, &capabilities.named);
        (*jvmti)->SetExtensionEventCallback(jvmti, index, is_mount ? on_mount : on_unmount);
        (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, (jvmtiEvent)index, NULL);
    }
}

bool probes_prepare(struct agent *agent, JavaVM *vm)
{
    const jvmtiCapabilities capabilities = {.can_generate_exception_events = 1,
                                            .can_get_bytecodes = 1};
    const jvmtiEventCallbacks callbacks = {.Exception = on_throw, .ExceptionCatch = on_catch};

    probes.agent = agent;
    probes.send = (java_probe_sender *)dlsym(RTLD_DEFAULT, JAVA_PROBE_SENDER);
    probes.by_number = calloc(MAX_PROBED_METHODS, sizeof *probes.by_number);
    if (!probes.send || !probes.by_number ||
        (*vm)->GetEnv(vm, (void **)&probes.jvmti, JVMTI_VERSION_11) != JNI_OK)
        return false;
    jvmtiEnv *jvmti = probes.jvmti;
    follow_virtual_threads(jvmti);
    return !(*jvmti)->AddCapabilities(jvmti, &capabilities) &&
           !(*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks) &&
           !(*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_EXCEPTION, NULL) &&
           !(*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_EXCEPTION_CATCH,
                                               NULL);
}

/* A first call runs Java code to find the probe, so it must come before that code has probes. */
static bool link_probe(JNIEnv *jni, jclass class, const char *name, const char *type)
{
    jmethodID method = (*jni)->GetStaticMethodID(jni, class, name, type);

    if (method)
        (*jni)->CallStaticVoidMethod(jni, class, method, ONLY_LINK, 0);
    return !(*jni)->ExceptionCheck(jni);
}

bool probes_define(JNIEnv *jni)
{
    struct hpci_buffer file = {0};

    probed_class_write_probes(&file);
    jclass class =
        (*jni)->DefineClass(jni, PROBE_CLASS, NULL, (const jbyte *)file.data, (jsize)file.size);
    const bool is_defined = class && link_probe(jni, class, ENTER_PROBE, ENTER_PROBE_TYPE) &&
                            link_probe(jni, class, LEAVE_PROBE, LEAVE_PROBE_TYPE);
    (*jni)->ExceptionClear(jni);
    hpci_buffer_free(&file);
    return is_defined;
}
