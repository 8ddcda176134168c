/* Writes the machine code of stubs, and the lists that go with it. */
#ifndef LAPSE_COUNT_STUBS_H
#define LAPSE_COUNT_STUBS_H

#include "count/code_map.h"
#include "count/plan.h"

/* Zero is an empty one. A place in it is an offset, and an address is the binary's. */
struct stubs {
    ARRAY_OF(uint8_t) code;
    ARRAY_OF(uint32_t) links;
    ARRAY_OF(struct origin) origins;
    uint32_t ways_to_counters[16]; /* by the register that holds where to go on */
    bool lacks_memory;
};

struct count_request {
    uint32_t counter;
    int free_register; /* or -1, and then one is saved where the callee's frame will be */
    /* If this is not 0, what is there is also copied to the counter `target`. */
    uint32_t slot, target;
};

void stubs_start(struct stubs *stubs);
/* Starts a stub with code that adds to a counter. It changes the flags. Returns its place. */
uint32_t stubs_count(struct stubs *stubs, struct count_request request);

/* Where a jump leads. */
struct destination {
    enum { TO_STUB, TO_ADDRESS, THROUGH_SLOT } kind;
    uint32_t at;
};

void stubs_jump(struct stubs *stubs, struct destination to);
/* Changes the jump to a stub that ends at `end`. */
void stubs_redirect(struct stubs *stubs, uint32_t end, uint32_t place);
/* Adds code that does what that instruction does. `to` is its target, if it has one. */
void stubs_move(struct stubs *stubs, const struct code_map *map, uint32_t address,
                struct destination to);
/* Jumps back to the instruction after those that were moved. */
void stubs_resume(struct stubs *stubs, uint32_t address);
void stubs_free(struct stubs *stubs);

#endif
