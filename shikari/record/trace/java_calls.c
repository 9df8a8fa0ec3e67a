#include "shikari/record/trace/java_calls.h"

#include "base/number.h"
#include "base/text.h"
#include "cli/exit.h"
#include "shikari/record/java/agent/traced.h"
#include "shikari/record/java/jvms.h"
#include "shikari/record/java/positions.h"
#include "shikari/record/preload/java_probe.h"

#define EARLIER_CALLERS "[earlier callers]"

enum {
    MOST_PATHS = 4 * 1000 * 1000 /* each takes about 150 bytes */
};

static void replace_all(struct hpci_buffer *text, char from, char to)
{
    or_die(hpci_buffer_status(text));
    for (size_t i = 0; i < text->size; i++)
        if (text->data[i] == from)
            text->data[i] = to;
}

static void note_left_out(struct java_calls *self, const char *class, int32_t methods)
{
    struct hpci_buffer name = {0};

    hpci_buffer_text(&name, class);
    replace_all(&name, '/', '.');
    if (methods < 0)
        tracer_note(self->tracer, "%s has no room for probes, so its calls are not counted.",
                    hpci_buffer_string(&name));
    else
        tracer_note(self->tracer, "%s has %d method%s too long for probes, and so not counted.",
                    hpci_buffer_string(&name), methods, methods == 1 ? " that is" : "s that are");
    hpci_buffer_free(&name);
}

static void take_class(struct java_calls *self, const struct java_chosen *chosen)
{
    const char *const class = (const char *)(chosen + 1);
    const char *const choice = hpci_buffer_string(&self->choice);

    self->saw_class = true;
    self->saw_jdk_class |= hpci_starts_with(class, "java/");
    for (size_t at = 0, length; at < self->choice.size; at += length + 1)
        if (java_item_chooses(choice + at, length = strcspn(choice + at, ","), class))
            or_die(hpci_map_put(&self->matched, at, 0));
    if (chosen->left_out)
        note_left_out(self, class, chosen->left_out);
}

static void take_record(void *context, int32_t pid, struct jvm *jvm,
                        const struct java_record *record, const void *body)
{
    struct java_calls *const self = context;
    const size_t size = record->size - sizeof *record;

    (void)pid;
    (void)jvm;
    self->has_jvm = self->has_agent = true;
    if (record->kind == JAVA_TRACING && size >= sizeof(uint32_t))
        self->was_refused |= !*(const uint32_t *)body;
    else if (record->kind == JAVA_CHOSEN &&
             java_ends_in_text(body, size, sizeof(struct java_chosen)))
        take_class(self, body);
}

static int take_choice(struct java_calls *self, const char *classes)
{
    const char *item = classes;

    for (size_t length;; item += length + 1) {
        length = strcspn(item, ",");
        const size_t plain = strcspn(item, ",* \t;[()");
        if (!length || plain + (item[plain] == '*') != length || item[length - 1] == '.')
            return hpci_fail(EINVAL,
                             "--classes: '%.*s' is no class or package; give a list such as "
                             "Main,com.example,org.app.Par*",
                             (int)length, item);
        if (!item[length])
            break;
    }
    hpci_buffer_text(&self->choice, classes);
    replace_all(&self->choice, '.', '/');
    return 0;
}

int java_calls_init(struct java_calls *self, struct tracer *tracer)
{
    struct jvms *const jvms = recorder_jvms(tracer->recorder);
    const char *const classes = tracer->request->classes;

    self->tracer = tracer;
    if (!jvms)
        return 0;
    if (classes && take_choice(self, classes) < 0)
        return -EINVAL;
    jvms_listen(jvms, (struct java_listener){take_record, self});
    return recorder_setenv(tracer->recorder, CLASSES_VARIABLE, hpci_buffer_string(&self->choice));
}

void java_calls_free(struct java_calls *self)
{
    hpci_buffer_free(&self->choice);
    hpci_map_free(&self->matched);
}

static uint32_t find_leaf(struct tracer *tracer, int32_t pid, uint64_t method, uint64_t time)
{
    struct jvms *const jvms = recorder_jvms(tracer->recorder);

    if (method == CALL_EARLIER_CALLERS)
        return tracer_check(tracer, recorder_placeholder(tracer->recorder, EARLIER_CALLERS));
    /* The agent connected before the first probe, but perhaps since the last poll. */
    if (jvms)
        jvms_expect(jvms, pid);
    struct jvm *const jvm = jvms_find(jvms, pid, time);
    if (!jvm)
        return tracer_check(tracer, recorder_placeholder(tracer->recorder, "[jit]"));
    const uint64_t position = position_in_method(jvm, jvm_method(jvm, method), -1);
    return tracer_check(tracer,
                        recorder_java_stack(tracer->recorder, pid, jvm, &position, 1, false));
}

/* A stack of that method alone. The process keeps them in a map. */
static uint32_t leaf_of(struct tracer *tracer, struct traced_process *process, uint64_t method,
                        uint64_t time)
{
    if (!process->data)
        process->data = must(calloc(1, sizeof(struct hpci_map)));
    uint64_t *const leaf = must(hpci_map_slot(process->data, method));
    if (!*leaf)
        *leaf = find_leaf(tracer, process->pid, method, time);
    return (uint32_t)*leaf;
}

void java_calls_end_process(struct tracer *tracer, struct traced_process *process)
{
    (void)tracer;
    if (process->data)
        hpci_map_free(process->data);
    free(process->data);
}

void java_calls_take(struct java_calls *self, const struct traced_thread *thread,
                     const struct probe_message *probe, const struct call_meter *meter)
{
    struct call_tree *const tree = thread->data;

    self->saw_probes = true;
    tree->is_full = self->paths >= MOST_PATHS;
    if (tree->named_nodes < tree->nodes.count)
        tracer_check(self->tracer,
                     call_tree_name(tree, self->tracer->recorder, thread->process->pid));
    if (probe->call_site == JAVA_PROBE_ENTER)
        call_tree_enter(tree, probe, meter);
    else if (probe->call_site == JAVA_PROBE_REOPEN)
        call_tree_enter(tree, probe, &(struct call_meter){.measuring = false});
    else
        call_tree_close(tree, probe->call_site == JAVA_PROBE_LEAVE ? 1 : SIZE_MAX, probe->time,
                        meter);
    for (; tree->named_nodes < tree->nodes.count; self->paths++) {
        const uint64_t method = tree->nodes.items[tree->named_nodes].function;
        call_tree_name_next(tree, self->tracer->recorder,
                            leaf_of(self->tracer, thread->process, method, probe->time));
    }
}

/* The items of --classes that chose nothing, as the user wrote them. */
static void list_unmatched(const struct java_calls *self, struct hpci_buffer *list)
{
    const char *const classes = self->tracer->request->classes;

    for (size_t at = 0, length; at < self->choice.size; at += length + 1) {
        length = strcspn(classes + at, ",");
        if (!hpci_map_find(&self->matched, at))
            hpci_buffer_printf(list, "%s%.*s", list->size ? "," : "", (int)length, classes + at);
    }
}

static void add_notes(const struct java_calls *self)
{
    struct recorder *const recorder = self->tracer->recorder;
    struct hpci_buffer unmatched = {0};

    list_unmatched(self, &unmatched);
    if (unmatched.size)
        recorder_note(recorder, "No class that was loaded matches --classes %s.", unmatched.data);
    hpci_buffer_free(&unmatched);
    if (self->saw_probes)
        recorder_note(recorder, "Java's counts are exact, but its times overstate short methods, "
                                "which the probes slow down; for times use the preset time.");
    if (self->paths > MOST_PATHS)
        recorder_note(recorder,
                      "After %s different paths of calls, new ones kept only the direct caller, "
                      "under " EARLIER_CALLERS "; so totals are low. Choose fewer with --classes.",
                      hpci_format_grouped(MOST_PATHS).text);
    if (self->saw_jdk_class)
        recorder_note(recorder, "The JDK's counts lack the JVM's start, and the calls that the "
                                "JVM replaces with code of its own, as it does for Math.max.");
}

static int explain_no_probes(const struct java_calls *self)
{
    const char *const classes = self->tracer->request->classes;
    const char *const problem = recorder_java_problem(self->tracer->recorder);

    if (!recorder_jvms(self->tracer->recorder))
        return hpci_fail(ENODATA, "the command is a Java program; add --jit to count its calls");
    if (problem)
        return hpci_fail(ENODATA, "Java's calls need shikari's agent: %s", problem);
    if (!self->has_agent || self->was_refused)
        return hpci_fail(ENODATA, "no JVM let shikari's agent count calls; it needs HotSpot 17 or "
                                  "later, started with shikari's JAVA_TOOL_OPTIONS and LD_PRELOAD");
    if (self->saw_class)
        return hpci_fail(ENODATA, "the program loaded the chosen classes, but called none of their "
                                  "methods; choose more with --classes");
    if (classes)
        return hpci_fail(ENODATA,
                         "no class that the program loaded matches --classes %s; give a class "
                         "with its package, as com.example.Main, or a package",
                         classes);
    return hpci_fail(ENODATA, "the program loaded no class but the JDK's; choose among those with "
                              "--classes, such as --classes java.util");
}

int java_calls_finish(struct java_calls *self, bool saw_native_probes)
{
    if (!self->saw_probes && !saw_native_probes)
        return self->has_jvm || self->tracer->request->classes ? explain_no_probes(self) : 0;
    add_notes(self);
    return 0;
}
