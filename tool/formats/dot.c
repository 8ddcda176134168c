#include "formats/dot.h"

#include "formats/labels.h"
#include "view/columns.h"

#include <stdlib.h>
#include <string.h>

/* Inside quotes, Graphviz acts on backslashes and on HTML entities. */
static void write_quoted_part(FILE *to, const char *text, size_t longest)
{
    size_t at = 0;
    for (; text[at] && (at < longest || (text[at] & 0xc0) == 0x80); at++) {
        if (text[at] == '&')
            fputs("&amp;", to);
        else
            fprintf(to, "%s%c", text[at] == '"' || text[at] == '\\' ? "\\" : "", text[at]);
    }
    fputs(text[at] ? "…" : "", to);
}

/* A long C++ name says most at its end, so that gets a line under the end of its scope. */
static void write_name(FILE *to, char *name)
{
    enum { SHORT_NAME = 32, LONGEST_LINE = 48 };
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

/* From 0 to 1, of the time in zones. */
static double weight_of(const struct summary *summary, uint64_t ns)
{
    return (double)ns / (double)larger_of(summary->nodes.at[0].figures.total, 1);
}

static struct quantity share_of(const struct summary *summary, uint64_t ns)
{
    return quantity_share((double)ns, (double)summary->elapsed);
}

static void write_calls(FILE *to, uint64_t calls)
{
    fprintf(to, "%s call%s", quantity_count(calls).text, calls == 1 ? "" : "s");
}

/* The fill reddens with self time, which is what to make faster; the border thickens with total. */
static bool write_node(FILE *to, const struct summary *summary, uint32_t zone, uint64_t most_self)
{
    const struct figures *figures = &summary->zones.at[zone].figures;
    double heat = (double)figures->self / (double)most_self;
    char *label = columns_label(summary, &(struct row){.role = ROW_ZONE, .zone = zone});
    if (!label)
        return false;
    fprintf(to, "  z%u [label=\"", zone);
    write_name(to, label);
    fprintf(to, "\\n%s total, %s self\\n", share_of(summary, figures->total).text,
            share_of(summary, figures->self).text);
    write_calls(to, figures->calls);
    fprintf(to, "\", fillcolor=\"%.3f %.3f 1.000\", penwidth=%.2f];\n", 0.14 - 0.12 * heat,
            0.05 + 0.6 * heat, 1 + 2 * weight_of(summary, figures->total));
    free(label);
    return true;
}

/* A call back to an open zone must not push its caller above it. */
static void write_edge(FILE *to, const struct summary *summary, const struct drawn_edge *drawn)
{
    const struct figures *figures = &drawn->edge->figures;
    fprintf(to, "  z%u -> z%u [label=\" ", drawn->from, drawn->edge->callee);
    if (drawn->skipped > 0)
        fprintf(to, "through %s more\\l ", quantity_count(drawn->skipped).text);
    if (figures->total > 0)
        fprintf(to, "%s\\l ", share_of(summary, figures->total).text);
    write_calls(to, figures->calls);
    fprintf(to, "\\l\", penwidth=%.2f, style=%s];\n", 1 + 4 * weight_of(summary, figures->total),
            drawn->skipped > 0    ? "dotted"
            : figures->total == 0 ? "dashed, constraint=false"
                                  : "solid");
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
    fputs("}\n", to);
    return succeeded;
}
