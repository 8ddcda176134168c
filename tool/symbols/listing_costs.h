/* Puts a callgrind file's costs on a listing's instructions and lines. */
#ifndef LAPSE_SYMBOLS_LISTING_COSTS_H
#define LAPSE_SYMBOLS_LISTING_COSTS_H

#include "symbols/listing.h"

/* The caller frees `at`. */
/* What a line or instruction has of the measure that is shown. */
struct spot_cost {
    struct profile_spot spot;
    uint64_t figure;
};

typedef ARRAY_OF(struct spot_cost) cost_list;

/* Of all processes. Returns false without memory. */
bool costs_of_zone(cost_list *costs, const struct profile *profile, uint32_t zone);
/* False if their addresses are not those of its instructions, as after a new build. */
bool costs_fit_listing(const cost_list *costs, const struct listing *listing);
/* Returns false without memory. */
bool listing_add_costs(struct listing *listing, const cost_list *costs,
                       const struct profile *profile);
/* NULL if it has no cost. */
const struct listed_line *listing_find_line(const struct listing *listing, struct place place);

#endif
