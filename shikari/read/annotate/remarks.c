#include "shikari/read/annotate/remarks.h"

#include "base/text.h"
#include "shikari/read/views/amount.h"
#include "shikari/store/generation.h"

#include <inttypes.h>

static const struct {
    enum annotation_mark mark;
    const char *name, *advice;
} marks[] = {
    {MARK_DIVIDE, "divide",
     "It divides, which is slow; a divisor that stays the same can become a multiplication."},
    {MARK_SQUARE_ROOT, "square-root",
     "It takes a square root, which is slow; comparing squares may do."},
    {MARK_CHAIN, "chain",
     "Each iteration waits for the last through the rows marked chain; independent chains, such as several accumulators, would overlap."},
    {MARK_PORT, "port", NULL},
    {MARK_MEMORY_CHAIN, "memory-chain",
     "Each iteration loads a value that the last one stored; a local variable in optimised code would stay in a register."},
    {MARK_SCALAR, "scalar",
     "Its floating-point arithmetic is scalar: the compiler did not vectorise it."},
};

void mark_names(uint32_t set, struct hpci_buffer *out)
{
    const char *separator = "";
    for (size_t i = 0; i < HPCI_COUNT_OF(marks); i++)
        if (set & marks[i].mark) {
            hpci_buffer_printf(out, "%s%s", separator, marks[i].name);
            separator = " ";
        }
}

const char *bottleneck_name(enum bottleneck bottleneck)
{
    static const char *const names[] = {
        [BOTTLENECK_UNKNOWN] = "",          [BOTTLENECK_CHAIN] = "chain",
        [BOTTLENECK_LATENCY] = "latency",   [BOTTLENECK_PORT] = "port",
        [BOTTLENECK_DISPATCH] = "dispatch", [BOTTLENECK_MIXED] = "mixed"};
    return names[bottleneck];
}

static void add_trips(const struct annotation_loop *loop, struct hpci_buffer *out)
{
    uint64_t whole = loop->iterations / loop->entries;
    if (loop->iterations % loop->entries == 0 || whole >= 100)
        hpci_buffer_printf(out, "%s%s", loop->iterations % loop->entries ? "about " : "",
                           amount_of(whole, "").text);
    else
        hpci_buffer_printf(out, "%.1f", (double)loop->iterations / (double)loop->entries);
    hpci_buffer_printf(out, " iteration%s an entry, %s entr%s",
                       loop->iterations == loop->entries ? "" : "s",
                       amount_of(loop->entries, "").text, loop->entries == 1 ? "y" : "ies");
}

void remark_on_row(const struct annotation *annotation, const struct annotation_row *row,
                   struct hpci_buffer *out)
{
    const size_t start = out->size;
    const struct annotation_loop *loop =
        row->head_of ? &annotation->loops.items[row->head_of - 1] : NULL;
    if (loop)
        hpci_buffer_printf(out, "loop %u%s", loop->number, loop->entries ? ": " : "");
    if (loop && loop->entries)
        add_trips(loop, out);
    if (row->is_counted_branch)
        hpci_buffer_printf(out, "%staken %s (%s)", out->size > start ? "; " : "",
                           amount_of(row->taken, "").text,
                           amount_share(row->taken, row->runs).text);
    hpci_buffer_text(out, row->marks && out->size > start ? "; " : "");
    mark_names(row->marks, out);
}

const char *path_sign(const struct annotation *annotation, const struct annotation_row *row)
{
    const struct annotation_loop *loop =
        row->path_of ? &annotation->loops.items[row->path_of - 1] : NULL;
    return loop && loop->path_count != loop->instruction_count ? "*" : " ";
}

static void add_heading(const struct annotation *annotation, const struct annotation_loop *loop,
                        struct hpci_buffer *out)
{
    hpci_buffer_printf(out, "Loop %u at %" PRIx64, loop->number, untagged(loop->address));
    if (loop->line)
        hpci_buffer_printf(out, ", line %u", loop->line);
    hpci_buffer_printf(out, ": %s of self, %u instruction%s",
                       amount_share(loop->self, annotation->self).text, loop->instruction_count,
                       loop->instruction_count == 1 ? "" : "s");
    if (loop->path_count != loop->instruction_count)
        hpci_buffer_printf(out, ", %u on its hottest path (*)", loop->path_count);
    hpci_buffer_text(out, loop->entries ? "; " : "");
    if (loop->entries)
        add_trips(loop, out);
    hpci_buffer_char(out, '\n');
}

static void add_estimate(const struct annotation_loop *loop, struct hpci_buffer *out)
{
    static const char *const verdicts[] = {
        [BOTTLENECK_CHAIN] = "bound by a dependency chain",
        [BOTTLENECK_LATENCY] = "bound by the latency of its operations",
        [BOTTLENECK_PORT] = "bound by the busiest port",
        [BOTTLENECK_DISPATCH] = "bound by the number of instructions",
        [BOTTLENECK_MIXED] = "with no single bottleneck",
    };
    const struct pipeline_estimate *estimate = &loop->pipeline;
    hpci_buffer_printf(out, "  %.1f cycles an iteration, %s.\n", estimate->cycles,
                       verdicts[estimate->bottleneck]);
    hpci_buffer_printf(
        out,
        "  Alone, the longest chain needs %.1f, dispatch %.1f, and the busiest port %.1f (%s).\n",
        estimate->chain_cycles, estimate->dispatch_cycles, estimate->port_cycles, estimate->ports);
    if (estimate->bottleneck == BOTTLENECK_LATENCY)
        hpci_buffer_printf(
            out, "  It has %u independent chains already; the ports have room for more.\n",
            estimate->chain_count);
    if (loop->has_call)
        hpci_buffer_text(out, "  That leaves out the functions that it calls.\n");
    if (loop->has_inner_loop)
        hpci_buffer_text(out, "  That counts one iteration of each loop inside it.\n");
    if (loop->marks & MARK_MEMORY_CHAIN)
        hpci_buffer_text(out,
                         "  That leaves out the wait for stored values, so it may be too low.\n");
}

void remark_on_loop(const struct annotation *annotation, const struct annotation_loop *loop,
                    struct hpci_buffer *out)
{
    add_heading(annotation, loop, out);
    if (loop->problem)
        hpci_buffer_printf(out, "  It cannot be modelled: %s.\n", loop->problem);
    if (loop->pipeline.bottleneck)
        add_estimate(loop, out);
    for (size_t i = 0; i < HPCI_COUNT_OF(marks); i++)
        if ((loop->marks & marks[i].mark) && marks[i].advice)
            hpci_buffer_printf(out, "  %s\n", marks[i].advice);
}

void remark_on_model(const struct annotation_loop *loop, struct hpci_buffer *out)
{
    const struct pipeline_estimate *estimate = &loop->pipeline;
    if (estimate->bottleneck)
        hpci_buffer_printf(
            out,
            "Model: %s, which llvm-mca %u uses for %s. It has no cache misses or mispredicted branches.\n",
            estimate->model, estimate->llvm_version, estimate->cpu);
}

void remark_on_loops(const struct annotation *annotation, struct hpci_buffer *out)
{
    const struct annotation_loop *modelled = NULL;
    HPCI_EACH(loop, &annotation->loops) {
        if (loop->is_hot)
            remark_on_loop(annotation, loop, out);
        modelled = loop->pipeline.bottleneck ? loop : modelled;
    }
    if (modelled)
        remark_on_model(modelled, out);
}
