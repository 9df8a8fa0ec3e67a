#include "shikari/store/progress.h"

#include "base/clock.h"
#include "base/number.h"
#include "cli/status.h"

static uint64_t quiet_until = UINT64_MAX;
static bool is_showing;

void progress_enable(bool enabled)
{
    progress_clear();
    quiet_until = enabled ? hpci_now() + 250 * HPCI_MILLISECOND : UINT64_MAX;
}

void progress_show(const char *activity, uint64_t count, const char *things)
{
    if (hpci_now() < quiet_until)
        return;
    cli_status_progress("%s: %s %s", activity, hpci_format_grouped(count).text, things);
    is_showing = true;
}

void progress_clear(void)
{
    if (is_showing)
        cli_status_clear();
    is_showing = false;
}
