#include "base/json.h"
#include "shikari/read/analyze/difference.h"
#include "shikari/read/export/html_parts.h"
#include "shikari/read/views/amount.h"
#include "shikari/store/caveats.h"
#include "shikari/store/heap_names.h"
#include "shikari/store/sizes.h"

#include <stdio.h>
#include <string.h>
#include <time.h>

static void add_fact(struct packer *packer, const char *name, const char *value)
{
    if (!*value)
        return;
    hpci_json_array(&packer->json, NULL);
    packer_string(packer, NULL, name);
    packer_string(packer, NULL, value);
    hpci_json_array_end(&packer->json);
}

static void add_date(struct packer *packer, const struct recording *recording)
{
    time_t started = (time_t)recording_figure(recording, FIGURE_STARTED);
    struct tm calendar;
    char text[64];

    if (started && gmtime_r(&started, &calendar) &&
        strftime(text, sizeof text, "%F %R UTC", &calendar))
        add_fact(packer, "recorded", text);
}

static void add_duration(struct packer *packer, const char *name, uint64_t ns)
{
    add_fact(packer, name, ns ? amount_of(ns, "ns").text : "");
}

static void add_facts(struct packer *packer, const struct recording *recording)
{
    bool is_merged = recording->origins.count > 1;

    hpci_json_array(&packer->json, "facts");
    add_fact(packer, recording_is_exact(recording) ? "events" : "samples",
             amount_of(recording_total(recording, WEIGHT_SAMPLES), "").text);
    add_duration(packer, "duration", recording_figure(recording, FIGURE_DURATION));
    add_duration(packer, "paused", recording_figure(recording, FIGURE_PAUSED));
    for (enum fact fact = 0; fact < FACT_COUNT; fact++) {
        bool varies = is_merged && (fact == FACT_HOST || fact == FACT_RANK);

        if (fact != FACT_COMMAND && fact != FACT_EXACT && fact != FACT_FORMULAS && !varies)
            add_fact(packer, fact_names[fact], recording_fact(recording, fact));
    }
    if (is_merged)
        add_fact(packer, "recordings merged", amount_of(recording->origins.count, "").text);
    add_date(packer, recording);
    hpci_json_array_end(&packer->json);
}

static void add_size_facts(struct packer *packer, const struct recording *recording)
{
    hpci_json_array(&packer->json, "facts");
    for (enum size_kind kind = SIZE_TEXT; kind < SIZE_UNLOADED; kind++)
        add_fact(packer, size_kind_name(kind), amount_of(size_of_kind(recording, kind), "").text);
    hpci_json_array_end(&packer->json);
}

static void add_note(void *packer, const char *text)
{
    packer_string(packer, NULL, text);
}

static void add_thinning_note(struct packer *packer, uint32_t kept, uint32_t all)
{
    struct hpci_buffer note = {0};

    hpci_buffer_printf(
        &note,
        "This page is thinned: %s samples stand for the recording's %s. The total of "
        "each thread is exact, and other figures are estimates. To keep every "
        "sample, write a page of one part, with %s.",
        amount_of(kept, "").text, amount_of(all, "").text,
        recording_holds_sizes(packer->report->sides[0]->recording) ? "--where"
                                                                   : "--time or --process");
    add_note(packer, hpci_buffer_string(&note));
    hpci_buffer_free(&note);
}

static void add_recording(struct packer *packer, uint32_t side)
{
    const struct mined *mined = packer->report->sides[side];

    hpci_json_object(&packer->json, NULL);
    packer_string(packer, "path", packer->report->paths[side]);
    packer_string(packer, "command", recording_fact(mined->recording, FACT_COMMAND));
    hpci_json_bool(&packer->json, "isSimulated", recording_is_simulated(mined->recording));
    hpci_json_bool(&packer->json, "holdsSizes", recording_holds_sizes(mined->recording));
    (recording_holds_sizes(mined->recording) ? add_size_facts : add_facts)(packer,
                                                                           mined->recording);
    hpci_json_array(&packer->json, "notes");
    if (*mined->recording->damage)
        add_note(packer,
                 "The file is damaged or cut short; only the part that could be read is shown.");
    if (packer->samples[side].count < mined->sample_count)
        add_thinning_note(packer, packer->samples[side].count, mined->sample_count);
    caveats_each(mined->recording, add_note, packer);
    hpci_json_array_end(&packer->json);
    hpci_json_object_end(&packer->json);
}

/* Two recordings are compared by the weights that mean the same in both. */
static void choose_weights(struct packer *packer)
{
    const struct recording *first = packer->report->sides[0]->recording;
    const struct recording *last = packer->report->sides[packer->report->side_count - 1]->recording;

    for (uint32_t i = 0; i < first->weight_count; i++) {
        uint32_t other = recording_find_weight(last, recording_weight_name(first, i));

        if (other == last->weight_count ||
            strcmp(recording_weight_unit(first, i), recording_weight_unit(last, other)) != 0 ||
            (i == WEIGHT_SAMPLES &&
             strcmp(recording_fact(first, FACT_RATE), recording_fact(last, FACT_RATE)) != 0))
            continue;
        if (i == packer->report->sides[0]->weight)
            hpci_json_unsigned(&packer->json, "weight", packer->weight_count);
        packer->weights[packer->weight_count][0] = i;
        packer->weights[packer->weight_count++][1] = other;
    }
}

/* Thinning samples once more, even what was recorded exactly. */
static struct sampling sampling_in_page(const struct packer *packer, uint32_t side, uint32_t weight)
{
    const struct mined *mined = packer->report->sides[side];
    const struct thinned *thinned = &packer->samples[side];
    struct sampling sampling = sampling_of(mined->recording, weight);

    if (thinned->steps[weight] < 2)
        return sampling;
    return (struct sampling){(double)recording_total(mined->recording, weight),
                             sampling.per_sample + (double)thinned->steps[weight]};
}

/* Where there are kinds of leak, the default depends on the other options. */
static bool is_default_weight(const struct recording *recording, uint32_t weight)
{
    return weight == recording->default_weight &&
           recording_find_detail(recording, DETAIL_LEAK) == recording->detail_count;
}

static void add_weight(struct packer *packer, const uint32_t weight[SIDE_COUNT])
{
    const struct mined *mined = packer->report->sides[0];

    hpci_json_object(&packer->json, NULL);
    packer_string(packer, "name", recording_weight_name(mined->recording, weight[0]));
    packer_string(packer, "unit", recording_weight_unit(mined->recording, weight[0]));
    hpci_json_unsigned(&packer->json, "recorded", recording_total(mined->recording, weight[0]));
    hpci_json_bool(&packer->json, "isDefault", is_default_weight(mined->recording, weight[0]));
    hpci_json_bool(&packer->json, "isExact",
                   recording_period(mined->recording, weight[0]) == PERIOD_EXACT);
    hpci_json_bool(&packer->json, "hasColumn", mined->formulas.weights >> weight[0] & 1);
    hpci_json_array(&packer->json, "sampling");
    for (uint32_t side = 0; side < packer->report->side_count; side++) {
        struct sampling sampling = sampling_in_page(packer, side, weight[side]);

        hpci_json_object(&packer->json, NULL);
        hpci_json_number(&packer->json, "total", sampling.total);
        hpci_json_number(&packer->json, "perSample", sampling.per_sample);
        hpci_json_object_end(&packer->json);
    }
    hpci_json_array_end(&packer->json);
    hpci_json_object_end(&packer->json);
}

static void add_options(struct packer *packer)
{
    const struct mining *mining = packer->report->mining;
    char option[64];

    hpci_json_array(&packer->json, "options");
    if (packer->report->is_by_object) {
        packer_string(packer, NULL, "--by");
        packer_string(packer, NULL, "object");
    }
    for (size_t i = 0; i < mining->moment_count; i++) {
        packer_string(packer, NULL, "--at");
        packer_string(packer, NULL, mining->moments[i]);
    }
    for (size_t i = 0; i < mining->step_count; i++) {
        snprintf(option, sizeof option, "--%s", mining_step_name(mining->steps[i].kind));
        packer_string(packer, NULL, option);
        if (mining_step_takes_argument(mining->steps[i].kind))
            packer_string(packer, NULL, mining->steps[i].argument);
    }
    hpci_json_array_end(&packer->json);
    hpci_json_array(&packer->json, "formulaOptions");
    for (size_t i = 0; i < mining->formula_count; i++)
        packer_string(packer, NULL, mining->formulas[i]);
    hpci_json_array_end(&packer->json);
}

static void add_formulas(struct packer *packer)
{
    hpci_json_array(&packer->json, "formulas");
    HPCI_EACH(formula, &packer->report->sides[0]->formulas.list) {
        hpci_json_object(&packer->json, NULL);
        packer_string(packer, "name", formula->name);
        packer_string(packer, "text", formula->text);
        hpci_json_object_end(&packer->json);
    }
    hpci_json_array_end(&packer->json);
}

void pack_facts(struct packer *packer)
{
    hpci_json_array(&packer->json, "recordings");
    for (uint32_t side = 0; side < packer->report->side_count; side++)
        add_recording(packer, side);
    hpci_json_array_end(&packer->json);
    choose_weights(packer);
    hpci_json_array(&packer->json, "weights");
    for (uint32_t i = 0; i < packer->weight_count; i++)
        add_weight(packer, packer->weights[i]);
    hpci_json_array_end(&packer->json);
    add_options(packer);
    add_formulas(packer);
}
