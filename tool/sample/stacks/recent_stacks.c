#include "sample/stacks/recent_stacks.h"

#include <stdlib.h>

#define COPY_LIST(to, from)                                                                        \
    (((to).count = 0),                                                                             \
     ARRAY_FILL(to, (from).count) &&                                                               \
         ((from).count == 0 || memcpy((to).at, (from).at, (from).count * sizeof *(from).at)))

bool recent_stacks_add(struct recent_stacks *recent, const struct call_stack *stack)
{
    uint64_t identity = 1;
    for (uint32_t i = 0; i < stack->returns.count; i++)
        identity =
            hash_with(hash_with(identity, stack->returns.at[i].slot), stack->returns.at[i].word);
    size_t at = 0;
    while (at + 1 < RECENT_STACKS && recent->at[at].identity != identity)
        at++;
    struct recent_stack latest = recent->at[at];
    memmove(&recent->at[1], &recent->at[0], at * sizeof latest);
    bool succeeded = COPY_LIST(latest.stack.points, stack->points) &&
                     COPY_LIST(latest.stack.returns, stack->returns);
    latest.identity = succeeded ? identity : 0;
    latest.stack.is_whole = stack->is_whole;
    recent->at[0] = latest;
    return succeeded;
}

void recent_stacks_locate(const struct recent_stacks *recent, struct stack_bytes *bytes)
{
    const struct call_stack *latest = &recent->at[0].stack;
    *bytes = (struct stack_bytes){0};
    if (recent->at[0].identity == 0 || latest->returns.count == 0)
        return;
    uint64_t end = latest->returns.at[latest->returns.count - 1].slot + sizeof(uint64_t);
    bytes->address = end;
    for (size_t at = 0; at < RECENT_STACKS && recent->at[at].identity != 0; at++) {
        const struct call_stack *stack = &recent->at[at].stack;
        for (uint32_t i = 0; i < stack->returns.count; i++)
            if (end - stack->returns.at[i].slot <= RECENT_STACK_REACH)
                bytes->address = smaller_of(bytes->address, stack->returns.at[i].slot);
    }
    bytes->size = end - bytes->address;
}

/* How many of its innermost frames have returned. The one that called them may still be there. */
static uint32_t count_returned(const struct call_stack *stack, struct stack_bytes bytes)
{
    uint32_t returned = stack->returns.count;
    for (uint64_t word; returned > 0; returned--)
        if (stack_read(&bytes, stack->returns.at[returned - 1].slot, &word) != STEP_TAKEN ||
            word != stack->returns.at[returned - 1].word)
            break;
    return returned;
}

struct call_stack recent_stacks_match(const struct recent_stacks *recent, struct stack_bytes bytes)
{
    struct call_stack best = {0};
    for (size_t at = 0; at < RECENT_STACKS && recent->at[at].identity != 0; at++) {
        const struct call_stack *stack = &recent->at[at].stack;
        uint32_t returned = count_returned(stack, bytes);
        if (returned == 0 && stack->returns.count > 0)
            return *stack;
        if (returned < stack->returns.count && stack->points.count > returned + best.points.count) {
            best = *stack;
            best.points.at += returned;
            best.points.count -= returned;
        }
    }
    return best;
}

void recent_stacks_free(struct recent_stacks *recent)
{
    for (size_t at = 0; recent && at < RECENT_STACKS; at++) {
        free(recent->at[at].stack.points.at);
        free(recent->at[at].stack.returns.at);
    }
    free(recent);
}
