#include "shikari/commands/commands.h"

#include "base/text.h"
#include "shikari/read/browse/layout.h"
#include "shikari/store/progress.h"

static const char help[] =
    "  shikari browse                    walk through shikari.data; ? lists the keys\n"
    "  shikari browse --view tree --charge-system\n"
    "\n"
    "Usage: shikari browse [FILE] [--view flat|heavy|tree] [OPTIONS]\n"
    "  --view VIEW           the first view: flat (the default), heavy or tree\n"
    "  -s SHORTCUT           a column for each row, such as ipc, or NAME=FORMULA\n"
    "  --by object           end each stack with the data that it accessed\n"
    "  --source-map OLD=NEW  where to find sources that have moved\n";

struct request {
    enum outline_view view;
    HPCI_ARRAY(const char *) source_maps;
};

static int take_option(void *context, int code, const char *argument)
{
    struct request *request = context;

    if (code == 'm')
        return HPCI_PUSH(&request->source_maps, argument);
    for (request->view = 0; request->view < OUTLINE_VIEW_COUNT; request->view++) {
        if (hpci_same_name(argument, layout_view_names[request->view]))
            return 0;
    }
    return hpci_fail(EINVAL, "there is no view '%s'; use flat, heavy or tree", argument);
}

static int browse(const struct request *request, struct reading *reading)
{
    const struct annotation_options annotation_options = {
        .source_maps = request->source_maps.items, .source_map_count = request->source_maps.count};
    struct browser browser;

    if (reading->output)
        return hpci_fail(EINVAL, "the browser writes no file; use 'shikari export -o FILE'");
    reading->uses_jit_names = true;
    int error = reading_open(reading);
    if (!error)
        error = screen_open();
    if (error)
        return error;
    progress_enable(false);
    browser_init(&browser, reading, request->view, &annotation_options);
    while (!browser.has_ended) {
        layout_draw(&browser);
        browser_take_key(&browser, screen_key());
    }
    browser_free(&browser);
    screen_close();
    return 0;
}

int shikari_browse(int argc, char **argv)
{
    static const struct option options[] = {
        {"view", required_argument, NULL, 'v'},
        {"source-map", required_argument, NULL, 'm'},
        {0},
    };
    struct request request = {.view = OUTLINE_FLAT};
    const struct reading_command command = {.name = "browse",
                                            .help = help,
                                            .options = options,
                                            .take_option = take_option,
                                            .context = &request,
                                            .shows_formulas = true,
                                            .shows_objects = true};
    struct reading reading;
    int status = reading_parse(&reading, &command, argc, argv);

    if (status == READING_GO_ON)
        status = reading_close(&reading, browse(&request, &reading));
    HPCI_ARRAY_FREE(&request.source_maps);
    return status;
}
