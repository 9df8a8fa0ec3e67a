#include "shikari/record/java/agent/classes.h"

#include "base/text.h"
#include "shikari/record/java/agent/log.h"
#include "shikari/record/java/agent/probed_class.h"
#include "shikari/record/java/agent/probes.h"
#include "shikari/record/java/agent/traced.h"

#include <stdlib.h>

static struct {
    struct agent *agent;
    char *choice;
    char *main_module;    /* or NULL */
    jfieldID module_name; /* of java.lang.Module */
    _Atomic uint32_t next_number, next_boot_number;
} classes = {.next_boot_number = FIRST_BOOT_NUMBER};

/* The calls that switch virtual threads return on another stack. */
static bool is_listed(const char *class)
{
    if (hpci_starts_with(class, "java/lang/VirtualThread") ||
        hpci_starts_with(class, "jdk/internal/vm/Continuation"))
        return false;
    for (const char *item = classes.choice; *item; item += *item == ',') {
        const size_t length = strcspn(item, ",");
        if (java_item_chooses(item, length, class))
            return true;
        item += length;
    }
    return false;
}

/* A tool such as javac is the program when its module is the main one. */
static bool is_jdk_module(JNIEnv *jni, jobject module)
{
    jstring text = (*jni)->GetObjectField(jni, module, classes.module_name);
    const char *name = text ? (*jni)->GetStringUTFChars(jni, text, NULL) : NULL;

    if (!name)
        return false;
    const bool is_jdk = (hpci_starts_with(name, "java.") || hpci_starts_with(name, "jdk.")) &&
                        !(classes.main_module && strcmp(name, classes.main_module) == 0);
    (*jni)->ReleaseStringUTFChars(jni, text, name);
    return is_jdk;
}

/* Reflection makes classes in jdk.internal.reflect that belong to no module. */
static bool is_programs_own(jvmtiEnv *jvmti, JNIEnv *jni, jobject loader, const char *class)
{
    const char *slash = strrchr(class, '/');
    jobject module = NULL;

    if (!loader || hpci_starts_with(class, "jdk/internal/reflect/"))
        return false;
    char *package = strndup(class, slash ? (size_t)(slash - class) : 0);
    (*jvmti)->GetNamedModule(jvmti, loader, package, &module);
    free(package);
    return !module || !is_jdk_module(jni, module);
}

static void report(uint32_t kind, const void *body, size_t size, const char *text)
{
    struct hpci_buffer out = {0};
    const size_t record = log_begin(&out, kind, body, size);

    hpci_buffer_add(&out, text, strlen(text) + 1);
    log_end(&out, record);
    log_write(classes.agent, &out);
}

static void JNICALL on_class_file(jvmtiEnv *jvmti, JNIEnv *jni, jclass redefined, jobject loader,
                                  const char *name, jobject domain, jint size,
                                  const unsigned char *bytes, jint *new_size,
                                  unsigned char **new_bytes)
{
    char *found = name ? NULL : probed_class_name(bytes, (size_t)size);
    const char *class = name ? name : found;
    struct hpci_buffer out = {0};

    (void)redefined;
    (void)domain;
    if (class &&
        (*classes.choice ? is_listed(class) : is_programs_own(jvmti, jni, loader, class))) {
        struct java_chosen chosen = {probed_class_write(
            &out, bytes, (size_t)size, loader ? &classes.next_number : &classes.next_boot_number)};
        if (chosen.left_out >= 0 && !(*jvmti)->Allocate(jvmti, (jlong)out.size, new_bytes)) {
            memcpy(*new_bytes, out.data, out.size);
            *new_size = (jint)out.size;
        } else {
            chosen.left_out = -1;
        }
        report(JAVA_CHOSEN, &chosen, sizeof chosen, class);
    }
    hpci_buffer_free(&out);
    free(found);
}

static bool is_loaded_class_listed(jvmtiEnv *jvmti, jclass class)
{
    char *signature = NULL;
    jboolean is_modifiable = JNI_FALSE;

    (*jvmti)->IsModifiableClass(jvmti, class, &is_modifiable);
    if (!is_modifiable || (*jvmti)->GetClassSignature(jvmti, class, &signature, NULL))
        return false;
    signature[strlen(signature) - 1] = '\0'; /* it is "Lname;" */
    const bool listed = is_listed(signature + 1);
    agent_release(classes.agent, signature);
    return listed;
}

/* The JVM has loaded the core of the JDK before any probe can be called. */
static bool probe_loaded_classes(jvmtiEnv *jvmti)
{
    jclass *loaded = NULL;
    jint count = 0, listed = 0;

    (*jvmti)->GetLoadedClasses(jvmti, &count, &loaded);
    for (jint i = 0; i < count; i++)
        if (is_loaded_class_listed(jvmti, loaded[i]))
            loaded[listed++] = loaded[i];
    const bool are_probed = !listed || !(*jvmti)->RetransformClasses(jvmti, listed, loaded);
    for (jint i = 0; are_probed && i < listed; i++)
        probes_identify_methods(loaded[i]);
    agent_release(classes.agent, loaded);
    return are_probed;
}

static void JNICALL on_class_prepare(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jclass class)
{
    jobject loader = NULL;

    (void)jni;
    (void)thread;
    (*jvmti)->GetClassLoader(jvmti, class, &loader);
    if (!loader && is_loaded_class_listed(jvmti, class))
        probes_identify_methods(class);
}

static bool enable(jvmtiEnv *jvmti, jvmtiEvent event)
{
    return (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, event, NULL) == JVMTI_ERROR_NONE;
}

static void JNICALL on_vm_init(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread)
{
    jclass module = (*jni)->FindClass(jni, "java/lang/Module");

    (void)thread;
    if (module)
        classes.module_name = (*jni)->GetFieldID(jni, module, "name", "Ljava/lang/String;");
    (*jni)->ExceptionClear(jni);
    const uint32_t has_begun = classes.module_name && probes_define(jni) &&
                               enable(jvmti, JVMTI_EVENT_CLASS_FILE_LOAD_HOOK) &&
                               (!*classes.choice || (enable(jvmti, JVMTI_EVENT_CLASS_PREPARE) &&
                                                     probe_loaded_classes(jvmti)));
    report(JAVA_TRACING, &has_begun, sizeof has_begun, "");
}

static bool listen_to_events(JavaVM *vm)
{
    const jvmtiCapabilities capabilities = {.can_retransform_classes = 1};
    const jvmtiEventCallbacks callbacks = {
        .VMInit = on_vm_init, .ClassPrepare = on_class_prepare, .ClassFileLoadHook = on_class_file};
    jvmtiEnv *jvmti;

    if ((*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_11) != JNI_OK)
        return false;
    (*jvmti)->GetSystemProperty(jvmti, "jdk.module.main", &classes.main_module);
    return !(*jvmti)->AddCapabilities(jvmti, &capabilities) &&
           !(*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks) &&
           enable(jvmti, JVMTI_EVENT_VM_INIT);
}

void classes_start(struct agent *agent, JavaVM *vm)
{
    const char *choice = getenv(CLASSES_VARIABLE);
    jvmtiPhase phase = JVMTI_PHASE_LIVE;

    (*agent->jvmti)->GetPhase(agent->jvmti, &phase);
    if (!choice || classes.agent || phase != JVMTI_PHASE_ONLOAD)
        return;
    classes.agent = agent;
    classes.choice = strdup(choice);
    if (!classes.choice || !probes_prepare(agent, vm) || !listen_to_events(vm))
        report(JAVA_TRACING, &(uint32_t){0}, sizeof(uint32_t), "");
}
