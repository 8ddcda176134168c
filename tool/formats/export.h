/* The formats that other tools read, and what each is given to write. */
#ifndef LAPSE_FORMATS_EXPORT_H
#define LAPSE_FORMATS_EXPORT_H

#include "cli/error.h"
#include "formats/labels.h"
#include "source/baseline.h"
#include "trace/trace.h"
#include "view/report.h"

struct export_request {
    const struct report *report;
    const char *source; /* as the user gave it */
    struct labels labels;
    const struct baseline *baseline; /* to compare with, or NULL */
    const struct trace *trace;       /* or NULL */
    bool wants_timeline;             /* from a format that has sums otherwise */
};

/* `to` has a descriptor. The caller checks it for errors, and discards it after a failure. */
bool chrome_export(FILE *to, const struct export_request *request, struct error *error);
bool speedscope_export(FILE *to, const struct export_request *request, struct error *error);
bool pprof_export(FILE *to, const struct export_request *request, struct error *error);
bool folded_export(FILE *to, const struct export_request *request, struct error *error);
bool html_export(FILE *to, const struct export_request *request, struct error *error);
bool callgrind_export(FILE *to, const struct export_request *request, struct error *error);

/* For the formats whose labels need more than being text. */
void chrome_print_label(FILE *to, const char *label);
void folded_print_label(FILE *to, const char *label);
void callgrind_print_label(FILE *to, const char *label);

#endif
