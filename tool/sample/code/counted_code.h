/* Which binaries the counted processes have loaded, where their stubs are, and what each counter
 * is. */
#ifndef LAPSE_CODE_COUNTED_CODE_H
#define LAPSE_CODE_COUNTED_CODE_H

#include "count/server.h"
#include "sample/code/address_space.h"

/* A binary in one family of processes. */
struct member {
    struct module *module;
    struct applied_plan applied; /* its plan is NULL if it is not counted */
    uint64_t dynamic;            /* its code lies between its bias and this */
    uint32_t first_counter;
    uint32_t next; /* of the family, in the order of loading; or NO_INDEX */
};

/* Zero, with its two pointers set, is an empty one. */
struct counted_code {
    struct count_server *server;
    struct modules *modules;
    uint32_t messages_read;
    ARRAY_OF(struct member) members;
    struct index_map first_by_family, members_by_place;
    ARRAY_OF(struct module *) named_modules;
    struct index_map modules_by_name;
};

/* Reads what the processes have told since. */
void counted_code_catch_up(struct counted_code *code);
/* A process has mapped more code. If it has no counter, then no count of its binaries is whole. */
void counted_code_check(const address_space *space);
/* As plan_find_origin, in a process with that code. */
bool counted_code_find_origin(struct counted_code *code, const address_space *space,
                              uint64_t address, uint64_t *original);
/* Returns NULL after the last. A `previous` of NULL gives the first. */
const struct member *counted_code_next(const struct counted_code *code, uint32_t family,
                                       const struct member *previous);
void counted_code_free(struct counted_code *code);

#endif
