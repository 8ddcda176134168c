/* What threads wait for, and where. Each wait's call path ends in a row that names its kind. */
#ifndef LAPSE_ANALYSIS_WAITING_H
#define LAPSE_ANALYSIS_WAITING_H

#include "analysis/call_sites.h"
#include "profile/measure.h"

/* Those that hold work up come first. From FIRST_IDLE_WAIT on, a thread usually has none to do. */
enum wait_kind {
    WAIT_LOCK,
    WAIT_FILE,
    WAIT_NETWORK,
    WAIT_PIPE,
    WAIT_SLEEP,
    WAIT_CPU,
    WAIT_LAPSE,
    WAIT_OTHER,
    WAIT_CONDITION,
    WAIT_EVENTS,
    WAIT_CONNECTION,
    WAIT_THREAD,
    WAIT_CHILD,
    WAIT_TERMINAL,
    WAIT_SIGNAL,
    WAIT_KINDS,
    FIRST_IDLE_WAIT = WAIT_CONDITION
};

extern const struct wait_words {
    const char *key; /* in JSON */
    const char *row;
} wait_words[WAIT_KINDS];

/* Zero is an empty one. */
struct waiting {
    uint64_t cpu_ns;
    uint64_t ns[WAIT_KINDS];
    struct site_sums sites;
};

/* Returns false if memory runs out. The list of sites must be freed either way. */
bool waiting_find(struct waiting *waiting, const struct profile *profile);

#endif
