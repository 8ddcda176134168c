#include "formats/picture.h"

#include "cli/helper.h"
#include "cli/output.h"
#include "formats/labels.h"
#include "view/notes.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* Inside quotes, Graphviz acts on backslashes and on HTML entities. */
static void write_quoted(FILE *to, const char *text, const char *end)
{
    for (; text < end; text++) {
        if (*text == '&')
            fputs("&amp;", to);
        else
            fprintf(to, "%s%c", *text == '"' || *text == '\\' ? "\\" : "", *text);
    }
}

static const char *start_of_character(const char *at)
{
    while ((*at & 0xc0) == 0x80)
        at--;
    return at;
}

/* Two lines at most. What is cut is the middle, because labels are told apart by their ends. */
static void write_quoted_part(FILE *to, const char *text, size_t longest_line)
{
    size_t length = strlen(text);
    if (length > longest_line) {
        const char *cut = start_of_character(text + smaller_of(length / 2, longest_line));
        const char *tail =
            length / 2 > longest_line ? start_of_character(text + length - longest_line) : cut;
        write_quoted(to, text, cut);
        fputs(tail == cut ? "\\n" : "…\\n", to);
        text = tail;
    }
    write_quoted(to, text, text + strlen(text));
}

/* A long C++ name says most at its end, so that gets a line under the end of its scope. */
static void write_name(FILE *to, char *name)
{
    enum { SHORT_NAME = 32, LONGEST_LINE = 64 };
    char *last = NULL;
    int depth = 0;
    bool is_long = strlen(name) > SHORT_NAME;
    for (char *at = name; is_long && *at && strncmp(at, "operator", strlen("operator")) != 0;
         at++) {
        depth += (*at == '<' || *at == '(') - (*at == '>' || *at == ')');
        last = depth == 0 && strncmp(at, "::", 2) == 0 ? at : last;
    }
    if (last) {
        const char *scope = name;
        *last = '\0';
        while (strlen(scope) > SHORT_NAME && strstr(scope, "::"))
            scope = strstr(scope, "::") + 2;
        fputs(scope == name ? "" : "…", to);
        write_quoted_part(to, scope, LONGEST_LINE);
        fputs("::\\n", to);
    }
    write_quoted_part(to, last ? last + 2 : name, LONGEST_LINE);
}

/* From 0 to 1, of all that is in zones. */
static double weight_of(const struct summary *summary, uint64_t figure)
{
    return (double)figure / (double)larger_of(summary->nodes.at[0].figures.total, 1);
}

static void write_calls(FILE *to, const char *before, uint64_t calls, const char *after)
{
    fprintf(to, "%s%s call%s%s", before, quantity_count(calls).text, calls == 1 ? "" : "s", after);
}

/* The fill reddens with self time, which is what to make faster; the border thickens with total. */
static bool write_node(FILE *to, const struct summary *summary, uint32_t zone, uint64_t most_self)
{
    const struct figures *figures = &summary->zones.at[zone].figures;
    double heat = (double)figures->self / (double)most_self;
    char *label = summary_zone_label(summary, zone);
    if (!label)
        return false;
    fprintf(to, "  z%u [label=\"", zone);
    write_name(to, label);
    if (!summary_shows_counts(summary))
        fprintf(to, "\\n%s total, %s self", summary_share(summary, figures->total).text,
                summary_share(summary, figures->self).text);
    else if (!figures->lacks_calls)
        fprintf(to, "\\n%s", summary_share(summary, figures->self).text);
    if (summary_knows_calls(summary, figures))
        write_calls(to, "\\n", figures->calls, "");
    fprintf(to, "\", fillcolor=\"%.3f %.3f 1.000\", penwidth=%.2f];\n", 0.14 - 0.12 * heat,
            0.05 + 0.6 * heat, 1 + 2 * weight_of(summary, figures->total));
    free(label);
    return true;
}

/* Where call paths are an estimate, only the figures of direct calls are known. */
static void write_edge_time(FILE *to, const struct summary *summary, uint64_t time, bool is_direct)
{
    bool is_estimated = !summary_knows_paths(summary) && !summary_shows_counts(summary);
    fprintf(to, " %s%s\\l", is_estimated && !is_direct ? "about " : "",
            summary_share(summary, time).text);
}

static void write_edge(FILE *to, const struct summary *summary, const struct drawn_edge *edge)
{
    /* A call back to an open zone must not push its caller above it. */
    static const char *const styles[] = {[EDGE_DIRECT] = "solid",
                                         [EDGE_INDIRECT] = "dotted",
                                         [EDGE_BACK] = "dashed, constraint=false"};
    fprintf(to, "  z%u -> z%u [label=\"", edge->from, edge->to);
    if (edge->skipped > 0)
        fprintf(to, " through %s more\\l", quantity_count(edge->skipped).text);
    if (edge->time > 0)
        write_edge_time(to, summary, edge->time, edge->kind == EDGE_DIRECT);
    if (edge->calls > 0)
        write_calls(to, " ", edge->calls, "\\l");
    fprintf(to, "\", penwidth=%.2f, style=%s];\n", 1 + 4 * weight_of(summary, edge->time),
            styles[edge->kind]);
}

/* Bare text, so that it is not taken for a zone. */
static bool write_rest(FILE *to, const struct summary *summary, const struct drawn_rest *rest)
{
    char *label = summary_zone_label(summary, rest->heaviest);
    const char *id = rest->side == REST_OF_CALLERS ? "callers" : "callees";
    if (!label)
        return false;
    fprintf(to, "  %s%u [label=\"", id, rest->zone);
    write_name(to, label);
    free(label);
    if (rest->count > 1)
        fprintf(to, "\\nand %s more", quantity_count(rest->count - 1).text);
    fputs("\", shape=plain, style=solid, fontsize=10, fontcolor=gray35];\n", to);
    if (rest->side == REST_OF_CALLERS)
        fprintf(to, "  %s%u -> z%u [label=\"", id, rest->zone, rest->zone);
    else
        fprintf(to, "  z%u -> %s%u [label=\"", rest->zone, id, rest->zone);
    write_edge_time(to, summary, rest->time, false);
    fprintf(to, "\", penwidth=%.2f, color=gray65, fontcolor=gray35];\n",
            1 + 4 * weight_of(summary, rest->time));
    return true;
}

static bool write_title(FILE *to, const struct report *report, const struct call_graph *graph)
{
    enum { LONGEST_LINE = 160 };
    char *title = label_of_report(report);
    if (!title)
        return false;
    fputs("  label=\"", to);
    write_quoted_part(to, title, LONGEST_LINE);
    free(title);
    if (graph->zones_left_out > 0)
        fprintf(to, "\\nzones not drawn: %s", quantity_count(graph->zones_left_out).text);
    for (uint32_t i = 0; i < report->notices.count; i++)
        if (!notice_is_note(&report->notices.at[i]))
            fprintf(to, "\\nwarning: %s; see lapse report", report->notices.at[i].code);
    fputs("\";\n", to);
    return true;
}

bool dot_write(FILE *to, const struct report *report, const struct call_graph *graph)
{
    const struct summary *summary = &report->whole.summary;
    uint64_t most_self = 1;
    fputs("digraph lapse {\n"
          "  graph [fontname=Helvetica, fontsize=13, labelloc=t, pad=0.2, ranksep=0.3];\n"
          "  node [fontname=Helvetica, fontsize=12, shape=box, style=\"filled,rounded\", "
          "color=gray25, margin=\"0.11,0.08\"];\n"
          "  edge [fontname=Helvetica, fontsize=10, color=gray45, arrowsize=0.7];\n",
          to);
    bool succeeded = write_title(to, report, graph);
    for (uint32_t i = 0; i < graph->zones.count; i++)
        most_self = larger_of(most_self, summary->zones.at[graph->zones.at[i]].figures.self);
    for (uint32_t i = 0; succeeded && i < graph->zones.count; i++)
        succeeded = write_node(to, summary, graph->zones.at[i], most_self);
    for (uint32_t i = 0; i < graph->edges.count; i++)
        write_edge(to, summary, &graph->edges.at[i]);
    for (uint32_t i = 0; succeeded && i < graph->rests.count; i++)
        succeeded = write_rest(to, summary, &graph->rests.at[i]);
    fputs("}\n", to);
    return succeeded;
}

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
