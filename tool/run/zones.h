/* The zones engine: the library records in each process, and this gathers what they leave. */
#ifndef LAPSE_RUN_ZONES_H
#define LAPSE_RUN_ZONES_H

#include "run/run.h"
#include "run/tracing.h"

bool zones_run(struct run *run, struct error *error);

/* Its stages in their order, for an engine that gives way to zones if there turn out to be any. */
struct zones {
    struct ticker ticker;
    struct watch watch;
    struct tracing tracing;
};

void zones_prepare(struct zones *zones, struct run *run);
/* Once the program has started. */
struct run_watcher zones_watcher(struct zones *zones);
void zones_note_ends(struct zones *zones, struct run *run);
bool zones_gather(struct run *run, struct error *error);
void zones_release(struct zones *zones, struct run *run);

#endif
