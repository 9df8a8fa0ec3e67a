#include "formula/modelled_time.h"

#include "event/simulated.h"
#include "simulate/model_spec.h"

#include <string.h>

static bool is_simulated(const struct hpci_leaves *leaves, size_t input)
{
    if (!leaves->measured_earlier)
        return leaves->events.items[input].simulated;
    return leaves->machine_id && strcmp(leaves->machine_id, HPCI_SIMULATED_ID) == 0 &&
           hpci_simulated_has(leaves->inputs[input]);
}

static bool is_simulated_rate(const struct hpci_program *program, const struct hpci_leaves *leaves)
{
    bool has_seconds = false, has_simulated = false;

    HPCI_EACH(operation, &program->operations)
        has_seconds |= operation->code == HPCI_OP_SECONDS;
    HPCI_EACH(operation, &program->operations)
        has_simulated |= has_seconds && operation->code == HPCI_OP_INPUT &&
                         is_simulated(leaves, operation->input);
    return has_simulated;
}

static int compile_time(struct hpci_program *time, struct hpci_leaves *leaves)
{
    hpci_buffer_char(&time->text, '(');
    int status = hpci_leaves_add(leaves, "cycles", "", time);
    if (status == HPCI_NOT_MINE)
        return hpci_fail(ENOENT, "a rate of simulated events is over modelled time, and cycles "
                                 "were not measured; count them in the next run");
    hpci_buffer_text(&time->text, " / ");
    if (status == 0)
        status = hpci_program_add_number(time, HPCI_MODEL_HZ);
    hpci_buffer_char(&time->text, ')');
    return status < 0 ? status : hpci_program_add(time, HPCI_OP_DIVIDE);
}

int hpci_use_modelled_time(struct hpci_program *program, struct hpci_leaves *leaves)
{
    struct hpci_program time = {0};

    if (!is_simulated_rate(program, leaves))
        return 0;
    int status = compile_time(&time, leaves);
    if (status == 0)
        status = hpci_program_replace_seconds(program, &time);
    hpci_program_free(&time);
    return status;
}
