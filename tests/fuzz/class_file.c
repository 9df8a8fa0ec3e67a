/* Java class files, as the agent rewrites them. What comes out must be a class of the same name. */
/* The agent is no library to link with. NOLINTBEGIN(bugprone-suspicious-include) */
#include "shikari/record/java/agent/probed_class.c"
#include "shikari/record/java/agent/probed_code.c"
/* NOLINTEND(bugprone-suspicious-include) */

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct hpci_buffer out = {0};
    _Atomic uint32_t number = 0;
    char *name = probed_class_name(data, size);

    if (probed_class_write(&out, data, size, &number) >= 0 && name) {
        char *again = probed_class_name((const uint8_t *)out.data, out.size);
        if (!again || strcmp(name, again) != 0)
            abort();
        free(again);
    }
    free(name);
    hpci_buffer_free(&out);
    return 0;
}
