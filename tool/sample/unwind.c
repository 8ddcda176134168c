#include "sample/unwind.h"

#include <stdlib.h>
#include <sys/uio.h>

/* Returns NULL if there is no code there. */
static const struct code_point *add_frame(struct unwinder *unwinder, const struct sample *sample,
                                          const address_space *space, uint64_t address)
{
    const struct code_mapping *mapping = address_space_find(space, address);
    uint32_t point =
        mapping ? modules_point(unwinder->modules, mapping->module,
                                address - mapping->start + mapping->file_offset, sample->pid)
                : NO_INDEX;
    return point != NO_INDEX && ARRAY_APPEND(unwinder->stack.points, point)
               ? &unwinder->modules->points.at[point]
               : NULL;
}

/* A sample holds only the inner end of a deep stack, but the outer frames change slowly. */
static bool read_outer_stack(struct unwinder *unwinder, const struct sample *sample, uint64_t from,
                             struct stack_bytes *stack)
{
    enum { PIECE_SIZE = 1 << 18 };
    if ((unwinder->stack.is_joined && stack->address == from) ||
        !ARRAY_FILL(unwinder->outer_bytes, PIECE_SIZE))
        return false;
    struct iovec here = {unwinder->outer_bytes.at, PIECE_SIZE};
    struct iovec there = {(void *)(uintptr_t)from, PIECE_SIZE};
    ssize_t size = process_vm_readv((pid_t)sample->tid, &here, 1, &there, 1, 0);
    *stack = (struct stack_bytes){from, unwinder->outer_bytes.at, size > 0 ? (size_t)size : 0};
    return unwinder->stack.is_joined = size > 0;
}

static void follow_rules(struct unwinder *unwinder, const struct sample *sample,
                         const address_space *space)
{
    enum { MOST_FRAMES = 1 << 20 };
    struct registers registers = sample->registers;
    struct stack_bytes stack = {registers.values[REGISTER_STACK], sample->stack,
                                sample->stack_size};
    enum step_result result = STEP_TAKEN;
    /* A return address may lie in the next function, so the byte before it stands for the call. */
    for (bool has_called = false;
         result == STEP_TAKEN && unwinder->stack.points.count < MOST_FRAMES;) {
        const struct code_point *point =
            add_frame(unwinder, sample, space, registers.values[REGISTER_PC] - has_called);
        if (!point)
            return;
        result = rule_step(&point->rule, &registers, &stack);
        if (result == STEP_NEEDS_MORE_STACK &&
            read_outer_stack(unwinder, sample, registers.values[REGISTER_STACK], &stack))
            result = rule_step(&point->rule, &registers, &stack);
        has_called = !point->rule.is_of_signal;
    }
    unwinder->stack.is_whole = result == STEP_AT_OUTERMOST;
}

void unwind(struct unwinder *unwinder, const struct sample *sample, const address_space *space)
{
    unwinder->stack.points.count = 0;
    unwinder->stack.is_joined = false;
    unwinder->stack.is_whole = !sample->has_registers;
    if (sample->has_registers)
        follow_rules(unwinder, sample, space);
    for (size_t i = 0; i < sample->chain_length; i++)
        if (!add_frame(unwinder, sample, space, sample->chain[i] - (i > 0)))
            break;
}

void unwinder_free(struct unwinder *unwinder)
{
    free(unwinder->stack.points.at);
    free(unwinder->outer_bytes.at);
}
