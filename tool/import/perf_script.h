/* Reads what perf prints about a recording, a line at a time. */
#ifndef LAPSE_IMPORT_PERF_SCRIPT_H
#define LAPSE_IMPORT_PERF_SCRIPT_H

#include "import/import.h"
#include "import/locations.h"

#define PERF_SCRIPT_FIELDS "comm,pid,tid,period,event,ip,sym,symoff,dso"

/* What a text of perf's was found to mean. */
struct perf_meaning {
    const char *build_id;         /* of a binary's path, or NULL */
    struct location locations[2]; /* of a frame, and of the same as a return address */
    uint32_t column;              /* of an event, or NO_INDEX */
    bool is_kernel;
};

struct perf_script {
    const struct import *import;
    struct builder builder;
    struct locations locations;
    struct profile seen; /* only its texts, each of which has a meaning */
    ARRAY_OF(struct perf_meaning) meanings;
    struct index_map processes_by_pid, threads_by_ids;
    bool lacks_times; /* of some event, so they cannot be asked for */
    uint64_t first_ns, last_ns;
    uint64_t lost_samples;
    uint64_t line_number;
    /* The sample whose frames are being read. */
    bool has_sample, is_in_kernel;
    uint32_t thread, column;
    uint64_t period;
};

void perf_script_start(struct perf_script *script, const struct import *import);

/* These take a line without its end, and may change it. They return false after an error. */
typedef bool perf_line_reader(struct perf_script *script, char *line);
/* Of `perf evlist -v`. */
bool perf_script_read_event(struct perf_script *script, char *line);
/* Of `perf buildid-list`. */
bool perf_script_read_build_id(struct perf_script *script, char *line);
/* Of `perf script --ns`, with the fields above, and `time` unless it is lacking. */
bool perf_script_read_line(struct perf_script *script, char *line);

/* Frees it, and adds its processes to the profile if all has gone well. */
bool perf_script_finish(struct perf_script *script, bool has_succeeded);

#endif
