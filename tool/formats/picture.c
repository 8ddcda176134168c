#include "formats/picture.h"

#include "cli/helper.h"
#include "cli/output.h"
#include "formats/dot.h"

#include <errno.h>

/* Graphviz's option for each kind of file; the DOT text needs no Graphviz. */
static const char *const renderings[] = {"-Tpng", "-Tsvg", NULL};

static bool render(const struct report *report, const struct call_graph *graph,
                   const char *rendering, const char *path, struct error *error)
{
    FILE *text = output_open_draft(error);
    FILE *picture = text ? output_open_draft(error) : NULL;
    bool succeeded = picture && ((dot_write(text, report, graph) && fflush(text) == 0) ||
                                 output_refuse_draft(errno, error));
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

bool picture_save(const struct report *report, struct picture_options options, const char *path,
                  struct error *error)
{
    struct call_graph graph;
    bool succeeded = (call_graph_prune(&graph, &report->whole.summary, options.least_percent,
                                       options.most_zones) ||
                      fail_for_memory(error)) &&
                     render(report, &graph, renderings[options.kind], path, error);
    call_graph_free(&graph);
    return succeeded;
}
