/* Which measures a profile has, and which one is shown. */
#ifndef LAPSE_PROFILE_MEASURE_H
#define LAPSE_PROFILE_MEASURE_H

#include "profile/profile.h"

#define TIME_NAME "time"
#define CALLS_NAME "calls"
#define BYTES_NAME "bytes"
#define CPU_NAME "cpu"
#define WAIT_NAME "wait"
#define WALL_NAME "wall"

/* The column of the process's tables that holds it, or NO_INDEX. */
INTERNAL uint32_t measure_column(const struct profile_process *process, const char *name);
/* The column of its calls if those are KNOWN_IN_PART, as no other measure can be; or NO_INDEX. */
INTERNAL uint32_t measure_column_in_part(const struct profile_process *process);
/* Gives a process the measures that the library records. Returns false without memory. */
INTERNAL bool measures_add_recorded(struct profile_process *process);
/* Makes its name and unit fit for every format as they stand. */
INTERNAL void measure_clean(struct measure *measure);
INTERNAL void measure_clean_word(char *word, size_t size);
/* Whether an event in callgrind's format is a count of valgrind's, not some other tool's time. */
INTERNAL bool measure_is_counted_by_valgrind(const char *name);
/* All that is known of it in the process. */
INTERNAL uint64_t measure_of_process(const struct profile *profile,
                                     const struct profile_process *process,
                                     const struct measure *measure);
/* That of `event`, or else the first process's usual one. */
INTERNAL const struct measure *profile_measure(const struct profile *profile);
/* The same profile with another measure shown. It shares all memory, and is not to be freed. */
INTERNAL struct profile profile_showing(const struct profile *profile, const char *event);

static inline const char *measure_quality_name(const struct measure *measure)
{
    static const char *const names[QUALITIES] = {"exact", "sampled", "estimated"};
    return names[measure->quality];
}

static inline void measure_combine(const struct measure *measure, uint64_t *into, uint64_t figure)
{
    *into = measure->is_maximum ? larger_of(*into, figure) : saturating_sum(*into, figure);
}

/* Of the shown measure. It is empty for time; otherwise, "ns" in any name means this unit. */
static inline const char *profile_unit(const struct profile *profile)
{
    return profile_measure(profile)->unit;
}

#endif
