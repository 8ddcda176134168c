/* What joining processes needs: which are the same one, their order, and whether they add up. */
#ifndef LAPSE_ANALYSIS_PROCESSES_H
#define LAPSE_ANALYSIS_PROCESSES_H

#include "cli/error.h"
#include "profile/measure.h"

/* One reading of a process. A larger `progress` is a later reading. */
struct snapshot {
    uint64_t identity;
    uint64_t progress[4];
    uint64_t place; /* the caller's, to find it again */
    uint64_t rank;  /* from 1; 0 for a process without one */
    uint32_t pid;
    bool is_bare;
};

struct snapshot processes_snapshot(const struct profile *profile, uint32_t process);
/* Keeps the latest of each process, by rank and then by age. Returns how many that is. */
uint32_t processes_keep_latest(struct snapshot *snapshots, uint32_t count);
/* Drops all but the latest reading of each process. Returns false if memory runs out. */
bool processes_count_once(struct profile *profile);

/*
 * Some of a profile's processes as a profile of their own, which shares all but its lists of
 * processes and threads. Returns false if memory runs out. It must be freed either way.
 */
bool processes_take_part(struct profile *part, const struct profile *profile, uint32_t first,
                         uint32_t count);
void processes_free_part(struct profile *part);

/* The first word of its command, without the folder. */
struct text processes_program(const struct profile *profile, const struct profile_process *process);

/* What processes must share for their figures to be added. It starts as zero. */
struct process_kind {
    char engine[sizeof((struct profile_process *)NULL)->engine]; /* for messages */
    struct measure measure;
    struct {
        uint64_t name_hash, sum;
    } sums[MOST_MEASURES]; /* of each measure so far */
};

/* By the measure that the profile shows. `whole` names the processes in the error. */
bool processes_check_addable(struct process_kind *first, const struct profile *profile,
                             uint32_t process, const char *whole, struct error *error);

/* Gives the profile a warning, which is saved with it. It must have a process. */
bool processes_note_skipped_file(struct profile *profile, const char *path);

bool processes_any_runs(const struct profile *profile);

#endif
