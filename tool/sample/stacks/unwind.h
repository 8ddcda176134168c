/*
 * Finds the calls that were open when a sample was taken. A sample holds only the inner end of a
 * deep stack. The rest is read from the running process, a moment later, and shared among samples.
 */
#ifndef LAPSE_STACKS_UNWIND_H
#define LAPSE_STACKS_UNWIND_H

#include "sample/sample.h"
#include "sample/stacks/call_check.h"
#include "sample/stacks/outer_stacks.h"

struct return_slot {
    uint64_t slot, word;
};

struct call_stack {
    ARRAY_OF(uint32_t) points;            /* indexes of code points, the innermost first */
    ARRAY_OF(struct return_slot) returns; /* by which each returns, as far as the sample reaches */
    bool is_whole;                        /* it reaches its thread's first function */
    bool is_joined;                       /* its outer part was seen at another moment */
};

struct unwinder {
    struct modules *modules;
    struct call_stack stack; /* of the last sample */
    struct walker walker;
    struct call_check calls;
    struct outer_stacks known;
    struct stack_part sampled, read;
    ARRAY_OF(uint8_t) read_bytes;
    bool has_met_deep_stack;
    uint64_t rests_until_ns; /* so that reading takes a small part of the time */
};

void unwind(struct unwinder *unwinder, const struct sample *sample, const address_space *space);
void unwinder_free(struct unwinder *unwinder);

#endif
