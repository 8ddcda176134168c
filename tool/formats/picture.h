/* Saves a call graph as PNG, SVG or DOT. */
#ifndef LAPSE_FORMATS_PICTURE_H
#define LAPSE_FORMATS_PICTURE_H

#include "analysis/call_graph.h"
#include "cli/error.h"
#include "view/report.h"

#define PICTURE_EXTENSIONS ".png|.svg|.dot"
enum { PICTURE_PNG };
enum { PICTURE_USUAL_ZONES = 40, PICTURE_MOST_ZONES = 500 };
#define PICTURE_USUAL_PERCENT 0.5

struct picture_options {
    uint32_t kind; /* its place among the extensions */
    uint32_t most_zones;
    double least_percent;
};

/* In Graphviz's language. Returns false if memory runs out. */
bool dot_write(FILE *to, const struct report *report, const struct call_graph *graph);
bool picture_save(const struct report *report, struct picture_options options, const char *path,
                  struct error *error);

#endif
