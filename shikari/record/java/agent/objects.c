#include "shikari/record/java/agent/objects.h"

#include "shikari/record/java/agent/log.h"
#include "shikari/record/java/agent/methods.h"
#include "shikari/record/java/agent/traced.h"
#include "shikari/record/java/agent/untraced.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Unless the user chooses an interval, it is 0 at first and grows after each step. So a short run
 * has enough samples, and a long one is hardly slowed. */
enum {
    SAMPLES_IN_STEP = 1 << 16,
    FIRST_INTERVAL = 256,
    GROWTH = 4,
    LAST_INTERVAL = 256 * 1024,
    JVM_INTERVAL = 512 * 1024, /* until it is set */
};

enum {
    FILLER_BYTES = 4096,
    MOST_FILLERS = 64 * 1024,
};

static const jvmtiCapabilities capability = {.can_generate_sampled_object_alloc_events = 1};

/* A JVM lets only one environment sample, and the end of a recording is noticed only at the next
 * sample. So successive recordings share this. */
static struct {
    jvmtiEnv *jvmti;
    struct agent *_Atomic agent;
    _Atomic uint32_t interval;
    _Atomic uint32_t first_interval; /* that of the threads whose start was not seen */
    _Atomic uint64_t samples;
    _Atomic bool adapts;
} sampler;

/* The JVM draws the distance to a thread's next sample when it starts and at each sample, from the
 * interval of that moment. */
static _Thread_local struct {
    bool has_drawn, is_filling;
    uint32_t interval;
    struct java_object object; /* only what describes the thread */
} thread;

static void set_interval(uint32_t interval)
{
    (*sampler.jvmti)->SetHeapSamplingInterval(sampler.jvmti, (jint)interval);
    sampler.interval = interval;
}

static void set_events(jvmtiEventMode mode)
{
    jvmtiEnv *jvmti = sampler.jvmti;

    (*jvmti)->SetEventNotificationMode(jvmti, mode, JVMTI_EVENT_THREAD_START, NULL);
    (*jvmti)->SetEventNotificationMode(jvmti, mode, JVMTI_EVENT_SAMPLED_OBJECT_ALLOC, NULL);
}

static void note_draw(void)
{
    thread.has_drawn = true;
    thread.interval = sampler.interval;
}

static void count_sample(void)
{
    const uint32_t interval = sampler.interval;

    if (sampler.adapts && ++sampler.samples % SAMPLES_IN_STEP == 0 && interval < LAST_INTERVAL)
        set_interval(interval ? interval * GROWTH : FIRST_INTERVAL);
}

static bool send_object(struct agent *agent, struct java_object *object, jclass class)
{
    jvmtiEnv *jvmti = sampler.jvmti;
    jvmtiFrameInfo frames[JAVA_MAX_FRAMES + 1];
    struct hpci_buffer out = {0};
    char *signature = NULL;
    jint depth = 0;

    (*jvmti)->GetStackTrace(jvmti, NULL, 0, JAVA_MAX_FRAMES + 1, frames, &depth);
    (*jvmti)->GetClassSignature(jvmti, class, &signature, NULL);
    object->truncated = depth > JAVA_MAX_FRAMES;
    object->depth = (uint32_t)depth - object->truncated;
    const size_t record = log_begin(&out, JAVA_OBJECT, object, sizeof *object);
    for (uint32_t i = 0; i < object->depth; i++) {
        const struct java_frame frame = {(uintptr_t)frames[i].method, frames[i].location};
        methods_describe(agent, frames[i].method);
        hpci_buffer_add(&out, &frame, sizeof frame);
    }
    hpci_buffer_text(&out, signature ? signature : "");
    hpci_buffer_char(&out, '\0');
    agent_release(agent, signature);
    log_end(&out, record);
    return log_write(agent, &out);
}

static void JNICALL on_sample(jvmtiEnv *jvmti, JNIEnv *jni, jthread self, jobject sampled,
                              jclass class, jlong size)
{
    UNTRACED;
    struct agent *agent = sampler.agent;
    const uint32_t interval = thread.has_drawn ? thread.interval : sampler.first_interval;

    (void)jni;
    (void)self;
    (void)sampled;
    note_draw();
    if (thread.is_filling) {
        thread.is_filling = false;
        return;
    }
    if (!thread.object.tid) {
        thread.object.tid = (int32_t)syscall(SYS_gettid);
        prctl(PR_GET_NAME, thread.object.thread_name);
    }
    count_sample();
    struct java_object object = thread.object;
    object.size = (uint64_t)size;
    object.interval = interval;
    object.wanted_interval = thread.interval;
    if (!send_object(agent, &object, class) && agent == sampler.agent) {
        set_events(JVMTI_DISABLE);
        set_interval(JVM_INTERVAL);
        (*jvmti)->RelinquishCapabilities(jvmti, &capability);
    }
}

static void JNICALL on_thread_start(jvmtiEnv *jvmti, JNIEnv *jni, jthread self)
{
    UNTRACED;
    (void)jvmti;
    (void)jni;
    (void)self;
    note_draw();
}

/* Java 17 takes no samples in the allocation buffer that the main thread has by now, which could
 * hold all the objects of a short program. So it is used up. */
static void JNICALL on_vm_init(jvmtiEnv *jvmti, JNIEnv *jni, jthread self)
{
    UNTRACED;
    (void)jvmti;
    (void)self;
    thread.is_filling = true;
    for (int i = 0; thread.is_filling && i < MOST_FILLERS && !(*jni)->ExceptionCheck(jni); i++)
        (*jni)->DeleteLocalRef(jni, (*jni)->NewByteArray(jni, FILLER_BYTES));
    (*jni)->ExceptionClear(jni);
    thread.is_filling = false;
}

static bool open_environment(JavaVM *vm)
{
    const jvmtiEventCallbacks callbacks = {
        .VMInit = on_vm_init, .ThreadStart = on_thread_start, .SampledObjectAlloc = on_sample};
    jvmtiEnv *jvmti;

    if ((*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_11) != JNI_OK)
        return false;
    (*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks);
    sampler.jvmti = jvmti;
    return true;
}

static bool start_sampling(struct agent *agent, JavaVM *vm, uint32_t period)
{
    jvmtiPhase phase = JVMTI_PHASE_LIVE;

    (*agent->jvmti)->GetPhase(agent->jvmti, &phase);
    const bool is_launched = phase == JVMTI_PHASE_ONLOAD;
    /* A write of nothing tells whether the last recording goes on. */
    if ((sampler.agent && log_write(sampler.agent, &(struct hpci_buffer){0})) ||
        (!sampler.jvmti && !open_environment(vm)))
        return false;
    jvmtiEnv *jvmti = sampler.jvmti;
    if ((*jvmti)->AddCapabilities(jvmti, &capability) != JVMTI_ERROR_NONE)
        return false;
    if (is_launched) {
        (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_VM_INIT, NULL);
        untraced_sampling(*jvmti);
    }
    sampler.agent = agent;
    sampler.adapts = period == 0;
    sampler.samples = 0;
    set_interval(period == 1 ? 0 : period);
    sampler.first_interval = is_launched ? sampler.interval : JVM_INTERVAL;
    set_events(JVMTI_ENABLE);
    return true;
}

void objects_start(struct agent *agent, JavaVM *vm)
{
    char *period = agent_option(agent, OBJECTS_OPTION);
    struct hpci_buffer out = {0};

    if (!period)
        return;
    const uint32_t has_begun = start_sampling(agent, vm, (uint32_t)strtoul(period, NULL, 10));
    free(period);
    log_end(&out, log_begin(&out, JAVA_TRACING, &has_begun, sizeof has_begun));
    log_write(agent, &out);
}
