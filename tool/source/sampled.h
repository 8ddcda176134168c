/* A running process that has no zones: the samples of the run that it is in, or lapse's own. */
#ifndef LAPSE_SOURCE_SAMPLED_H
#define LAPSE_SOURCE_SAMPLED_H

#include "source/attached.h"

/* Zero is one that is not open. */
struct sampled {
    uint32_t pid;
    bool is_of_run;
    bool is_running;
    struct sampled_run run;
    uint32_t chosen_pid; /* as the run numbers it, if only one of its processes is meant */
    struct attached attached;
    struct encoded_profile latest;
    uint64_t readings; /* how often `latest` has been replaced */
    uint64_t due_ns;
};

/* `rate` may be 0 for the usual. It must be closed either way. */
bool sampled_open(struct sampled *sampled, uint32_t pid, uint32_t rate, struct error *error);
/* Takes a new reading about once a second, and one at the end. It may be called at any pace. */
bool sampled_update(struct sampled *sampled, struct error *error);
/* Adds the processes of the latest reading. */
bool sampled_read(const struct sampled *sampled, struct profile *profile, struct error *error);
/* Only the next stretch, into an empty profile. The process's end or Ctrl-C cuts it short. */
bool sampled_watch(struct sampled *sampled, uint64_t ns, struct profile *profile,
                   struct error *error);
void sampled_close(struct sampled *sampled);

#endif
