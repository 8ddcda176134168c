/* Samples a program through the agent, which is preloaded where perf_event_open is denied. */
#ifndef LAPSE_SOURCES_AGENT_SOURCE_H
#define LAPSE_SOURCES_AGENT_SOURCE_H

#include "sample/tracker.h"

#include <limits.h>

struct ready_slot {
    uint64_t serial;
    uint32_t slot;
};

/* Zero is a closed one. */
struct agent_source {
    struct channel *channel; /* NULL unless it is open */
    bool spares_linked; /* set it to leave programs that are linked with lapse to their zones */
    uint32_t slots;
    int memory, agent_file; /* descriptors */
    char agent_path[PATH_MAX];
    char address[64];
    char **own_environment;  /* lapse's, while `environ` is the one for the child */
    const char *unreachable; /* the first program, if it cannot take the agent */
    ARRAY_OF(struct ready_slot) ready;
};

bool agent_source_open(struct agent_source *source, uint64_t period_ns, struct error *error);
/* Call it just before the fork, since it changes lapse's environment until the next call here. */
bool agent_source_prepare(struct agent_source *source, const char *program, struct error *error);
/* The child, which the tracker must know already. */
void agent_source_follow(struct agent_source *source, struct tracker *tracker, uint32_t pid);
/* Tells the tracker what has happened up to now. */
void agent_source_drain(struct agent_source *source, struct tracker *tracker);
/* Processes that still run stop their timers. */
void agent_source_close(struct agent_source *source);

#endif
