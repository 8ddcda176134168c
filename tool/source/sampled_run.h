/* Finds the `lapse run` that is sampling a process, and fetches its snapshots. */
#ifndef LAPSE_SOURCE_SAMPLED_RUN_H
#define LAPSE_SOURCE_SAMPLED_RUN_H

#include "profile/profile.h"

/* A profile as it is saved. The bytes must be freed. */
struct encoded_profile {
    void *bytes;
    size_t size;
};

struct sampled_run {
    int folder, ending;
    uint32_t launcher;
    uint32_t program;    /* as the launcher numbers it */
    uint64_t fetched_ns; /* when the last snapshot that was fetched was written */
    bool has_ended;
};

/* The process may be the launcher, or any that descends from it. Close it only if it is found. */
bool sampled_run_find(struct sampled_run *run, uint32_t pid);
/* Finds it only by the program that it started. */
bool sampled_run_find_by_program(struct sampled_run *run, uint32_t pid);
/* Whether `pid` is the process that the run's profile calls `pid_there`. */
bool sampled_run_means(uint32_t pid_there, uint32_t pid);
/* Replaces `latest` if there is a newer one, and returns whether there was. */
bool sampled_run_fetch(struct sampled_run *run, struct encoded_profile *latest);
void sampled_run_close(struct sampled_run *run);

#endif
