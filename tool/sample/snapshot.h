/*
 * A sampled run keeps its profile so far in its folder, for viewers and in case lapse is killed.
 *
 * The snapshot is replaced whole. Beside it is the ending: an empty file that the run holds open
 * and locked, and into which it writes the finished profile. A viewer that has it open can read
 * that after the folder is gone.
 */
#ifndef LAPSE_SAMPLE_SNAPSHOT_H
#define LAPSE_SAMPLE_SNAPSHOT_H

#include "profile/profile.h"

/* Not a *.lapse file, which would be taken for a process that has entered a zone. */
#define SNAPSHOT_NAME "samples.snapshot"
/* The program's process id follows. */
#define ENDING_NAME_START ".ending-of-"

struct snapshots {
    int folder, ending;
    uint64_t due_ns;
    bool are_frequent; /* since a trace is saved with each */
};

/* Nothing here fails: where the folder is full, the run only cannot be watched. */
struct snapshots snapshots_start(int folder, uint32_t pid);
bool snapshots_are_due(const struct snapshots *snapshots);
/* `began_ns` is when the work on this one began. Costly ones are taken less often. */
void snapshots_save(struct snapshots *snapshots, const struct profile *profile, uint64_t began_ns);
/* With NULL for the finished profile, the samples are not wanted, and the snapshot is removed. */
void snapshots_end(struct snapshots *snapshots, const struct profile *profile);

#endif
