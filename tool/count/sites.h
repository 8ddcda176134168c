/* The instructions that call a function directly, or jump to one. */
#ifndef LAPSE_COUNT_SITES_H
#define LAPSE_COUNT_SITES_H

#include "count/code_map.h"

struct site {
    uint32_t address;
    struct shape shape;
    struct function *caller;
    /* If both of these are NULL, it is no call that can be counted. */
    struct function *callee;
    struct import *import;
    uint32_t linker_stub;   /* by which it goes to the import, or 0 */
    bool needs_linker_stub; /* which does more than jump */
};

/* It knows pieces of functions only once they have been marked. */
struct site site_at(const struct code_map *map, uint32_t address);
/* The same by its index in the map's list, which is read in order. */
struct site site_in_list(const struct code_map *map, uint32_t index);
/* For an instruction that loads an import's address. */
struct site site_of_load(const struct code_map *map, uint32_t address);

#endif
