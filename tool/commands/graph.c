/* lapse graph: draws a profile's call graph. */
#include "cli/output.h"
#include "commands/commands.h"
#include "commands/reading.h"
#include "formats/picture.h"

#include <string.h>

enum {
    OPTION_OUTPUT,
    OPTION_THRESHOLD,
    OPTION_TOP,
    OPTION_EVENT,
    OPTION_INLINED,
    OPTION_CORRECTED
};

static const struct command_option options[] = {
    [OPTION_OUTPUT] = {"output", 'o', "FILE", "a .png, .svg or .dot file"},
    [OPTION_THRESHOLD] = {"threshold", 0, "PERCENT",
                          "leave out what has less of the whole; 0.5 by default"},
    [OPTION_TOP] = {"top", 0, "N", "draw at most N zones; 40 by default, and up to 500"},
    [OPTION_EVENT] = EVENT_OPTION,
    [OPTION_INLINED] = INLINED_OPTION,
    [OPTION_CORRECTED] = CORRECTED_OPTION,
};

static bool draw_graph(struct invocation *invocation, struct error *error)
{
    const char *output = invocation->values[OPTION_OUTPUT];
    const char *extension = output ? strrchr(output, '.') : NULL;
    struct picture_options picture = {PICTURE_PNG, PICTURE_USUAL_ZONES, PICTURE_USUAL_PERCENT};
    if (!extension || !find_choice(PICTURE_EXTENSIONS, extension, &picture.kind)) {
        fail(error,
             "`lapse graph` needs a file to draw in, whose name ends in .png, .svg or .dot.");
        return advise(error, "Add, for example, -o graph.png.");
    }
    if (!option_percent(invocation, OPTION_THRESHOLD, &picture.least_percent, error) ||
        !option_number(invocation, OPTION_TOP, 1, &picture.most_zones, error) ||
        !output_check(output, error))
        return false;
    if (picture.most_zones > PICTURE_MOST_ZONES) {
        fail(error, "--top cannot be above %d: Graphviz would take too long.", PICTURE_MOST_ZONES);
        return advise(error, "`lapse report --view tree` shows everything.");
    }
    struct profile profile = {0};
    struct report report = {0};
    bool succeeded =
        reading_show(invocation, invocation->operands[0], NEEDS_SHOWN_MEASURE, &profile, error) &&
        (report_build(&report, &profile, &(struct report_options){0}) || fail_for_memory(error)) &&
        picture_save(&report, picture, output, error);
    report_free(&report);
    profile_free(&profile);
    return succeeded;
}

const struct command graph_command = {
    .name = "graph",
    .operands = "SOURCE -o FILE [OPTIONS]",
    .summary = "Draw the call graph",
    .details = SOURCE_HELP "\n\n"
                           "PNG and SVG need Graphviz.",
    .options = options,
    .option_count = COUNT_OF(options),
    .fewest_operands = 1,
    .most_operands = 1,
    .run = draw_graph,
};
