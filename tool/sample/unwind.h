/* Finds the calls that were open when a sample was taken. */
#ifndef LAPSE_SAMPLE_UNWIND_H
#define LAPSE_SAMPLE_UNWIND_H

#include "sample/address_space.h"
#include "sample/sample.h"

struct call_stack {
    ARRAY_OF(uint32_t) points; /* indexes of code points, the innermost first */
    bool is_whole;             /* it reaches its thread's first function */
    bool is_joined;            /* its outer part was read from the process later */
};

struct unwinder {
    struct modules *modules;
    struct call_stack stack; /* of the last sample */
    ARRAY_OF(uint8_t) outer_bytes;
};

void unwind(struct unwinder *unwinder, const struct sample *sample, const address_space *space);
void unwinder_free(struct unwinder *unwinder);

#endif
