/* A call graph in Graphviz's language. */
#ifndef LAPSE_FORMATS_DOT_H
#define LAPSE_FORMATS_DOT_H

#include "analysis/call_graph.h"
#include "view/report.h"

/* Returns false if memory runs out. */
bool dot_write(FILE *to, const struct report *report, const struct call_graph *graph);

#endif
