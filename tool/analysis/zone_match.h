/* Finds the zones that are the same in two builds: those of one name and file, wherever it lies. */
#ifndef LAPSE_ANALYSIS_ZONE_MATCH_H
#define LAPSE_ANALYSIS_ZONE_MATCH_H

#include "profile/profile.h"

enum { SIDE_BEFORE, SIDE_AFTER, SIDES };

/* Both sides are read into one profile. Zero is an empty one. */
struct zone_match {
    ARRAY_OF(uint32_t) same_as; /* for each zone, the one that stands for it */
    ARRAY_OF(uint8_t) sides;    /* for each of those, a bit for each side that has it */
    struct index_map by_name_and_file;
};

/* Each returns false if memory runs out. */

/* Joins the zones of the profile's present processes, in place, that differ only in their line. */
bool zone_match_add(struct zone_match *match, struct profile *profile, uint32_t side);
/* The same for a side that stays a profile of its own. */
bool zone_match_join(struct profile *profile);
/* Last: pairs the zones that only one side has, where only their folders or binaries differ. */
bool zone_match_across_folders(struct zone_match *match, const struct profile *profile);
void zone_match_free(struct zone_match *match);

/* The zone that stands for it after both steps. */
static inline uint32_t zone_match_find(const struct zone_match *match, uint32_t zone)
{
    return match->same_as.at[match->same_as.at[zone]];
}

#endif
