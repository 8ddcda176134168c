/*
 * Finds what a running thread is doing at this very moment, such as while it holds a lock. Its
 * registers cannot be read, but its stack can: the answer is that one of its recent samples whose
 * return addresses are all still there.
 */
#ifndef LAPSE_STACKS_RECENT_STACKS_H
#define LAPSE_STACKS_RECENT_STACKS_H

#include "sample/stacks/unwind.h"

enum { RECENT_STACKS = 32, RECENT_STACK_REACH = 32 << 10 };

struct recent_stack {
    uint64_t identity;
    struct call_stack stack;
};

/* It comes from calloc. The latest comes first. */
struct recent_stacks {
    struct recent_stack at[RECENT_STACKS];
};

/* Returns false without memory. */
bool recent_stacks_add(struct recent_stacks *recent, const struct call_stack *stack);
/* Sets the address and size of the bytes that a match needs. The size is 0 if there is no stack. */
void recent_stacks_locate(const struct recent_stacks *recent, struct stack_bytes *bytes);
/* The outer part that is still there, of the one that fits best. It borrows that one's points. */
struct call_stack recent_stacks_match(const struct recent_stacks *recent, struct stack_bytes bytes);
/* It may be NULL. */
void recent_stacks_free(struct recent_stacks *recent);

#endif
