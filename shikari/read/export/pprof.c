/* pprof's format: the gzipped protocol buffer of profile.proto in github.com/google/pprof. */
#include "shikari/read/export/formats.h"

#include "base/intern.h"
#include "cli/exit.h"
#include "shikari/read/export/gzip.h"
#include "shikari/read/export/numbering.h"
#include "shikari/read/export/protobuf.h"
#include "shikari/read/views/output.h"
#include "shikari/read/views/palette.h"
#include "shikari/store/caveats.h"
#include "shikari/store/generation.h"
#include "shikari/store/memory.h"
#include "shikari/store/pprof_fields.h"
#include "shikari/store/progress.h"

#include <string.h>

/* A stack's innermost address, with the functions inlined there, and the rest of the stack. */
struct step_out {
    uint32_t location; /* 0 until it is known */
    uint32_t caller;
};

/* Ids in the file are these numbers plus one. */
struct pprof {
    const struct mined *mined;
    const struct catalog *catalog;
    struct gzip *gzip;
    struct hpci_buffer top, message, inner, scratch;
    struct hpci_intern strings;
    struct hpci_intern locations; /* lists of sites, innermost first */
    struct numbering functions;   /* by function and source file */
    struct numbering binaries;
    struct step_out *steps;                                /* by mined node */
    uint32_t weights[RECORDING_MAX_WEIGHTS], weight_count; /* a sample's values */
};

static uint64_t string_index(struct pprof *pprof, const char *text)
{
    return or_die(hpci_intern_text(&pprof->strings, output_printable(&pprof->scratch, text)));
}

static uint64_t text_index(struct pprof *pprof, uint32_t text)
{
    return string_index(pprof, catalog_text(pprof->catalog, text));
}

static void end_message(struct pprof *pprof, unsigned field)
{
    protobuf_nest(&pprof->top, field, &pprof->message);
    gzip_take(pprof->gzip, &pprof->top);
}

static void write_sample_type(struct pprof *pprof, const char *name, const char *unit)
{
    if (strcmp(unit, "ns") == 0)
        unit = "nanoseconds";
    protobuf_number(&pprof->message, TYPE_NAME, string_index(pprof, name));
    protobuf_number(&pprof->message, TYPE_UNIT, string_index(pprof, *unit ? unit : "count"));
    end_message(pprof, PROFILE_SAMPLE_TYPE);
}

static bool is_inlined_into_caller(const struct mined *mined, uint32_t node)
{
    uint32_t caller = mined->nodes[node].caller;

    return caller && mined->nodes[caller].site < mined->nodes[node].site &&
           mined_site(mined, caller)->frame == mined_site(mined, node)->frame;
}

static struct step_out step_out_of(struct pprof *pprof, uint32_t node)
{
    struct step_out *step = &pprof->steps[node];
    uint32_t sites[CATALOG_MAX_INLINES];
    size_t count = 0;

    if (step->location)
        return *step;
    for (bool more = true; more && count < CATALOG_MAX_INLINES;
         node = pprof->mined->nodes[node].caller) {
        sites[count++] = pprof->mined->nodes[node].site;
        more = is_inlined_into_caller(pprof->mined, node);
    }
    step->location =
        1 + (uint32_t)or_die(hpci_intern_bytes(&pprof->locations, sites, count * sizeof *sites));
    step->caller = node;
    return *step;
}

static void add_label(struct pprof *pprof, const char *key, const char *text)
{
    if (!*text)
        return;
    protobuf_number(&pprof->inner, LABEL_KEY, string_index(pprof, key));
    protobuf_number(&pprof->inner, LABEL_TEXT, string_index(pprof, text));
    protobuf_nest(&pprof->message, SAMPLE_LABEL, &pprof->inner);
}

/* As text, because pprof would scale a numeric label like a quantity. */
static void add_id_label(struct pprof *pprof, const char *key, uint32_t id)
{
    char text[16];

    snprintf(text, sizeof text, "%u", id);
    add_label(pprof, key, text);
}

static void add_labels(struct pprof *pprof, uint32_t index)
{
    const struct recording *recording = pprof->mined->recording;
    const struct catalog *catalog = pprof->catalog;
    const struct sample *sample = &recording->samples.items[index];
    const struct thread *thread = &catalog->threads.items[sample->thread];

    add_label(pprof, "process", catalog_text(catalog, thread->process));
    add_label(pprof, "thread", catalog_text(catalog, thread->name));
    add_id_label(pprof, "pid", thread->pid);
    add_id_label(pprof, "tid", thread->tid);
    add_label(pprof, "label", catalog_text(catalog, sample->label));
    add_label(pprof, "rank",
              catalog_text(catalog, recording->origins.items[thread->origin].facts[FACT_RANK]));
}

static void write_sample(struct pprof *pprof, uint32_t example, const uint64_t *values)
{
    for (uint32_t node = mined_node_of(pprof->mined, example); node;) {
        struct step_out step = step_out_of(pprof, node);

        protobuf_varint(&pprof->inner, step.location);
        node = step.caller;
    }
    protobuf_nest(&pprof->message, SAMPLE_LOCATIONS, &pprof->inner);
    for (uint32_t i = 0; i < pprof->weight_count; i++)
        protobuf_varint(&pprof->inner, values[i]);
    protobuf_nest(&pprof->message, SAMPLE_VALUES, &pprof->inner);
    add_labels(pprof, example);
    end_message(pprof, PROFILE_SAMPLE);
}

/* Samples that differ in nothing that the format holds are added up. */
static void write_samples(struct pprof *pprof)
{
    const struct mined *mined = pprof->mined;
    struct numbering contexts = {0}, keys = {0};
    HPCI_ARRAY32(uint32_t) examples = {0};
    HPCI_ARRAY(uint64_t) values = {0};
    const size_t count = pprof->weight_count;

    for (uint32_t i = 0; i < mined->sample_count; i++) {
        uint32_t index = mined->samples[i];
        const struct sample *sample = &mined->recording->samples.items[index];
        uint32_t context = numbering_of(&contexts, id_pair(sample->thread, sample->label));
        uint32_t number = numbering_of(&keys, id_pair(context, mined_node_of(mined, index)));

        if (number >= examples.count) {
            or_die(HPCI_PUSH(&examples, index));
            or_die(HPCI_RESIZE(&values, examples.count * count));
        }
        for (size_t k = 0; k < count; k++)
            values.items[number * count + k] +=
                recording_weight(mined->recording, index, pprof->weights[k]);
    }
    for (uint32_t i = 0; i < examples.count; i++) {
        write_sample(pprof, examples.items[i], values.items + i * count);
        progress_step("writing", i, "stacks");
    }
    HPCI_ARRAY_FREE(&examples);
    HPCI_ARRAY_FREE(&values);
    numbering_free(&keys);
    numbering_free(&contexts);
}

/* A line counts in its function's file, so a function whose lines are in two is written twice. */
static uint32_t function_number(struct pprof *pprof, uint32_t site)
{
    uint32_t function = pprof->mined->function_of_site[site];
    uint32_t file = pprof->catalog->sites.items[site].file;

    return numbering_of(
        &pprof->functions,
        id_pair(file ? file : pprof->catalog->functions.items[function].file, function));
}

static void write_location(struct pprof *pprof, size_t number)
{
    const struct hpci_interned *list = &pprof->locations.all.items[number];
    const uint32_t *sites = (const void *)list->bytes;
    const struct frame *frame =
        &pprof->catalog->frames.items[pprof->catalog->sites.items[sites[0]].frame];

    protobuf_number(&pprof->message, LOCATION_ID, number + 1);
    protobuf_number(&pprof->message, LOCATION_MAPPING,
                    numbering_of(&pprof->binaries, frame->binary) + 1);
    protobuf_number(&pprof->message, LOCATION_ADDRESS, untagged(frame->address));
    for (size_t i = 0; i < list->size / sizeof *sites; i++) {
        const struct site *site = &pprof->catalog->sites.items[sites[i]];

        protobuf_number(&pprof->inner, LINE_FUNCTION, function_number(pprof, sites[i]) + 1);
        protobuf_number(&pprof->inner, LINE_NUMBER, site->line);
        protobuf_nest(&pprof->message, LOCATION_LINE, &pprof->inner);
    }
    end_message(pprof, PROFILE_LOCATION);
}

/* With no system name, pprof leaves the name alone; otherwise it cuts out <...> and (...). */
static void write_function(struct pprof *pprof, uint32_t number)
{
    uint32_t file = (uint32_t)(pprof->functions.ids.items[number] >> 32);
    const struct function *function =
        &pprof->catalog->functions.items[(uint32_t)pprof->functions.ids.items[number]];

    protobuf_number(&pprof->message, FUNCTION_ID, number + 1);
    protobuf_number(&pprof->message, FUNCTION_NAME, text_index(pprof, function->name));
    protobuf_number(&pprof->message, FUNCTION_FILE, text_index(pprof, file));
    protobuf_number(&pprof->message, FUNCTION_LINE, file == function->file ? function->line : 0);
    end_message(pprof, PROFILE_FUNCTION);
}

/* Addresses are the binary's own, which pprof takes a mapping of all memory to mean. The flags keep
 * it from looking names up again, which would undo mining. */
static void write_mapping(struct pprof *pprof, uint32_t number)
{
    const struct image *image = &pprof->catalog->binaries.items[pprof->binaries.ids.items[number]];

    protobuf_number(&pprof->message, MAPPING_ID, number + 1);
    protobuf_number(&pprof->message, MAPPING_LIMIT, UINT64_MAX);
    protobuf_number(&pprof->message, MAPPING_FILE, text_index(pprof, image->path));
    protobuf_number(&pprof->message, MAPPING_BUILD_ID,
                    string_index(pprof, output_build_id(pprof->catalog, image)));
    for (unsigned flag = MAPPING_HAS_FUNCTIONS; flag <= MAPPING_HAS_INLINES; flag++)
        protobuf_number(&pprof->message, flag, true);
    end_message(pprof, PROFILE_MAPPING);
}

/* pprof takes the first mapping for the program. */
static void number_program_first(struct pprof *pprof)
{
    for (uint32_t node = 1; node < pprof->mined->node_count; node++) {
        uint32_t binary =
            pprof->catalog->frames.items[mined_site(pprof->mined, node)->frame].binary;

        if (code_kind_of(pprof->catalog, binary) == CODE_PROGRAM) {
            numbering_of(&pprof->binaries, binary);
            return;
        }
    }
}

static void add_comment(void *context, const char *text)
{
    struct pprof *pprof = context;

    protobuf_number(&pprof->top, PROFILE_COMMENT, string_index(pprof, text));
}

/* The last one is the one that pprof shows. */
static void list_weights(struct pprof *pprof)
{
    const struct mined *mined = pprof->mined;
    uint64_t others = mined->formulas.weights | UINT64_C(1) << WEIGHT_SAMPLES;

    for (uint32_t i = 0; i < mined->recording->weight_count; i++)
        if ((others >> i & 1) && i != mined->weight)
            pprof->weights[pprof->weight_count++] = i;
    pprof->weights[pprof->weight_count++] = mined->weight;
}

static void write_heading(struct pprof *pprof)
{
    const struct recording *recording = pprof->mined->recording;

    string_index(pprof, "");
    list_weights(pprof);
    for (uint32_t i = 0; i < pprof->weight_count; i++)
        write_sample_type(pprof, recording_weight_name(recording, pprof->weights[i]),
                          recording_weight_unit(recording, pprof->weights[i]));
    protobuf_number(&pprof->top, PROFILE_TIME,
                    recording_figure(recording, FIGURE_STARTED) * 1000000000);
    protobuf_number(&pprof->top, PROFILE_DURATION, recording_figure(recording, FIGURE_DURATION));
    add_comment(pprof, recording_fact(recording, FACT_COMMAND));
    caveats_each(recording, add_comment, pprof);
}

static void release(struct pprof *pprof)
{
    hpci_buffer_free(&pprof->top);
    hpci_buffer_free(&pprof->message);
    hpci_buffer_free(&pprof->inner);
    hpci_buffer_free(&pprof->scratch);
    hpci_intern_free(&pprof->strings);
    hpci_intern_free(&pprof->locations);
    numbering_free(&pprof->functions);
    numbering_free(&pprof->binaries);
    free(pprof->steps);
}

void pprof_write(const struct mined *mined, FILE *out)
{
    struct pprof pprof = {
        .mined = mined,
        .catalog = mined->catalog,
        .gzip = gzip_open(out),
        .steps = NEW_ARRAY(struct step_out, mined->node_count),
    };

    write_heading(&pprof);
    number_program_first(&pprof);
    write_samples(&pprof);
    for (size_t i = 0; i < pprof.locations.all.count; i++)
        write_location(&pprof, i);
    for (uint32_t i = 0; i < pprof.functions.ids.count; i++)
        write_function(&pprof, i);
    for (uint32_t i = 0; i < pprof.binaries.ids.count; i++)
        write_mapping(&pprof, i);
    HPCI_EACH(string, &pprof.strings.all) {
        protobuf_bytes(&pprof.top, PROFILE_STRING, string->bytes, string->size);
        gzip_take(pprof.gzip, &pprof.top);
    }
    gzip_close(pprof.gzip);
    release(&pprof);
}
