/* Names a call path by its last few functions, leaving out those that the user did not write. */
#ifndef LAPSE_ANALYSIS_CALL_SITES_H
#define LAPSE_ANALYSIS_CALL_SITES_H

#include "profile/profile.h"

/* Whether it is one of lapse's rows, or belongs to the C or C++ library. */
bool call_site_is_plumbing(const struct profile *profile, uint32_t zone);
/* The innermost step of the path that is none of that, or the step itself if all are. */
uint32_t call_site_own_step(const struct profile *profile, const struct profile_thread *thread,
                            uint32_t step);
/* The step's function, and so many of the program's own callers, in all. */
struct call_site call_site_of_step(const struct profile *profile,
                                   const struct profile_thread *thread, uint32_t step,
                                   size_t count);

struct site_sum {
    uint64_t figure;
    uint32_t kind;
    struct call_site site;
};

/* Zero is an empty one. */
struct site_sums {
    ARRAY_OF(struct site_sum) list;
    struct index_map by_site;
};

/* Returns false if memory runs out. */
bool site_sums_add(struct site_sums *sums, struct site_sum more);
/* By kind, and then the largest first. Only the list is left to free. */
void site_sums_finish(struct site_sums *sums);

#endif
