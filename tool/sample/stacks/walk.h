/* Goes from frame to frame, as far as some bytes of a stack reach. */
#ifndef LAPSE_STACKS_WALK_H
#define LAPSE_STACKS_WALK_H

#include "sample/code/code_reader.h"

enum role {
    ROLE_UNKNOWN,
    ROLE_ORDINARY,
    ROLE_FIRST,
    ROLE_AFTER_SIGNAL,
    ROLE_ON_BORROWED_STACK /* it has left its own stack to make the call */
};

/* Where a walk is. A copy of it can go on with other bytes. */
struct stack_frame {
    struct registers registers;
    uint32_t point;
    bool has_called; /* and so is not the innermost, nor interrupted by a signal */
    bool follows_guess;
    bool may_lack_frame_pointer; /* and does while that register is 0 */
    uint8_t role;
};

struct walker {
    struct code_reader code;
    ARRAY_OF(uint8_t) roles;        /* by point, for frames that have called */
    ARRAY_OF(uint32_t) frame_sizes; /* by point: one more than the least, once it has been needed */
};

/* Returns false if the registers point to no code. */
bool walk_start(struct walker *walker, struct stack_frame *frame,
                const struct registers *registers);
/* The frame changes only if the step is taken. */
enum step_result walk_step(struct walker *walker, struct stack_frame *frame,
                           struct stack_bytes *stack);
void walker_free(struct walker *walker);

static inline uint64_t frame_top(const struct stack_frame *frame)
{
    return frame->registers.values[REGISTER_STACK];
}

/* A return address may lie in the next function, so the byte before it stands for the call. */
static inline uint64_t frame_address(const struct stack_frame *frame)
{
    return frame->registers.values[REGISTER_PC] - frame->has_called;
}

#endif
