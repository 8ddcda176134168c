/* Where a process has its code, at the moment that its samples have been read up to. */
#ifndef LAPSE_CODE_ADDRESS_SPACE_H
#define LAPSE_CODE_ADDRESS_SPACE_H

#include "sample/code/modules.h"

struct code_mapping {
    uint64_t start, end;
    uint64_t file_offset;
    struct module *module;
};

/* By address, and none overlaps another. */
typedef ARRAY_OF(struct code_mapping) address_space;

/* It takes the place of what was there. These two return false without memory. */
bool address_space_map(address_space *space, struct code_mapping mapping);
bool address_space_copy(address_space *to, const address_space *from);
const struct code_mapping *address_space_find(const address_space *space, uint64_t address);

#endif
