/* lapse graph: draws a profile's call graph. */
#include "cli/output.h"
#include "commands/commands.h"
#include "formats/dot.h"
#include "run/helper.h"
#include "source/source.h"

#include <errno.h>
#include <string.h>

enum { OPTION_OUTPUT, OPTION_THRESHOLD, OPTION_TOP };
enum { ZONES_BY_DEFAULT = 40, MOST_ZONES = 500 };

static const struct command_option options[] = {
    [OPTION_OUTPUT] = {"output", 'o', "FILE", "a .png, .svg or .dot file"},
    [OPTION_THRESHOLD] = {"threshold", 0, "PERCENT",
                          "leave out what has less of the time in zones; 0.5 by default"},
    [OPTION_TOP] = {"top", 0, "N", "draw at most N zones; 40 by default, and up to 500"},
};

/* Graphviz's option for each kind of file; the DOT text needs no Graphviz. */
#define EXTENSIONS ".png|.svg|.dot"
static const char *const renderings[] = {"-Tpng", "-Tsvg", NULL};

static bool save_picture(const struct report *report, const struct call_graph *graph,
                         const char *rendering, const char *path, struct error *error)
{
    FILE *text = tmpfile();
    FILE *picture = text ? tmpfile() : NULL;
    bool succeeded = picture && dot_write(text, report, graph) && fflush(text) == 0;
    if (!succeeded)
        fail(error, "cannot write a temporary file: %s.", strerror(errno));
    if (succeeded && rendering)
        succeeded =
            helper_run((const char *[]){"dot", rendering, NULL}, "graphviz", text, picture, error);
    succeeded = succeeded && output_save_copy(rendering ? picture : text, path, error);
    if (text)
        fclose(text);
    if (picture)
        fclose(picture);
    return succeeded;
}

static bool draw_graph(struct invocation *invocation, struct error *error)
{
    const char *output = invocation->values[OPTION_OUTPUT];
    const char *extension = output ? strrchr(output, '.') : NULL;
    uint32_t kind;
    uint32_t limit = ZONES_BY_DEFAULT;
    double percent = 0.5;
    if (!extension || !find_choice(EXTENSIONS, extension, &kind)) {
        fail(error,
             "`lapse graph` needs a file to draw in, whose name ends in .png, .svg or .dot.");
        return advise(error, "Add, for example, -o graph.png.");
    }
    if (!option_percent(invocation, OPTION_THRESHOLD, &percent, error) ||
        !option_number(invocation, OPTION_TOP, 1, &limit, error) || !output_check(output, error))
        return false;
    if (limit > MOST_ZONES) {
        fail(error, "--top cannot be above %d: Graphviz would take too long.", MOST_ZONES);
        return advise(error, "`lapse report --view tree` shows everything.");
    }
    struct profile profile = {0};
    struct report report = {0};
    struct call_graph graph = {0};
    bool succeeded = source_read(invocation->operands[0], &profile, error) &&
                     ((report_build(&report, &profile, &(struct report_options){0}) &&
                       call_graph_prune(&graph, &report.whole.summary, percent, limit)) ||
                      fail_for_memory(error)) &&
                     save_picture(&report, &graph, renderings[kind], output, error);
    call_graph_free(&graph);
    report_free(&report);
    profile_free(&profile);
    return succeeded;
}

const struct command graph_command = {
    .name = "graph",
    .operands = "SOURCE -o FILE [OPTIONS]",
    .summary = "Draw the call graph",
    .details =
        "SOURCE is a process id, a .lapse file, or a folder of them. PNG and SVG need Graphviz.",
    .options = options,
    .option_count = COUNT_OF(options),
    .fewest_operands = 1,
    .most_operands = 1,
    .run = draw_graph,
};
