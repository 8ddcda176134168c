/* The table of other programs' formats. */
#ifndef LAPSE_SOURCE_IMPORTERS_H
#define LAPSE_SOURCE_IMPORTERS_H

#include "import/import.h"
#include "import/plain_file.h"
#include "trace/trace.h"

struct source_options {
    const char *event; /* the measure to show; NULL is the usual one */
    bool shows_inlined;
    bool keeps_lines;        /* the figures of each line and instruction */
    bool keeps_all_measures; /* otherwise an importer may leave out those that are not shown */
    uint64_t stretch_ns;     /* how long to watch a running process; 0 for its figures so far */
    uint32_t rate;           /* at which to sample one that has no profile; 0 is the usual */
    const char *zone;        /* whose slowest calls to take from a trace; a glob, or NULL */
    struct trace *trace;     /* gets the tracks of any trace files, unless it is NULL */
};

/* NULL if there is none. */
const struct importer *importer_of(const struct plain_file *input);
/* Whether a file that was only found in a folder is certainly a profile. */
bool importers_are_sure_of(const char *path);
/* Closes the input. */
bool importer_read(const struct importer *importer, const struct plain_file *input,
                   const struct source_options *options, struct profile *profile,
                   struct error *error);

#endif
