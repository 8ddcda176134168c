/* Puts a profile's costs on a listing's instructions and lines. */
#ifndef LAPSE_SYMBOLS_LISTING_COSTS_H
#define LAPSE_SYMBOLS_LISTING_COSTS_H

#include "symbols/listing.h"

/* What a line or instruction has of the measure that is shown. */
struct spot_cost {
    struct profile_spot spot;
    uint64_t figure;
};

typedef ARRAY_OF(struct spot_cost) cost_list;

/* Adds those of the options' threads. Returns false without memory. */
bool costs_of_zone(cost_list *costs, const struct profile *profile, uint32_t zone,
                   const struct listing_options *options);
/* Adds those of each function that the zone was inlined into. Returns false without memory. */
bool costs_of_hosts(cost_list *costs, const struct profile *profile, uint32_t zone,
                    const struct listing_options *options);
/* False if their addresses are not those of its instructions, as after a new build. */
bool costs_fit_listing(const cost_list *costs, const struct listing *listing);
/* Returns false without memory. */
bool listing_add_costs(struct listing *listing, const cost_list *costs,
                       const struct profile *profile);
/* NULL if the listing has no costs, or no such line. */
const struct listed_line *listing_find_line(const struct listing *listing, struct place place);

#endif
