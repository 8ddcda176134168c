/*
 * Relates readings of samples that are still being taken. They must be read into one profile, so
 * that they agree on the zones.
 */
#ifndef LAPSE_ANALYSIS_READINGS_H
#define LAPSE_ANALYSIS_READINGS_H

#include "profile/profile.h"

/* Gives a thread or call path the same number in every reading. Zero is one that has seen none. */
struct path_numbers {
    struct index_map by_key;
};

/* Forgets the processes from `first` on that are not wanted. */
void readings_choose(struct profile *profile, uint32_t first,
                     bool (*is_wanted)(const struct profile_process *process, const void *context),
                     const void *context);
/* These two return false without memory. */
/* The processes before `first_later` are the earlier reading. Leaves only what came after it. */
bool readings_subtract(struct profile *profile, uint32_t first_later);
/*
 * Makes one process of all, for a view that follows one. As in a live region, its threads keep
 * their order and its steps their offsets from one reading to the next.
 */
bool readings_join(struct profile *profile, struct path_numbers *numbers);

#endif
