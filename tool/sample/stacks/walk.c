#include "sample/stacks/walk.h"

#include "sample/code/machine_code.h"

#include <stdlib.h>

/* Go's runtime changes stacks, and its rules do not say so. */
static enum role role_by_name(const struct walker *walker, uint32_t point)
{
    static const struct {
        const char *name;
        enum role role;
    } known[] = {{"runtime.mcall", ROLE_FIRST},
                 {"runtime.morestack", ROLE_FIRST},
                 {"runtime.systemstack", ROLE_FIRST},
                 {"runtime.asmcgocall", ROLE_FIRST},
                 {"runtime.mstart", ROLE_FIRST},
                 {"runtime.rt0_go", ROLE_FIRST},
                 {"runtime.nanotime1", ROLE_ON_BORROWED_STACK},
                 {"runtime.walltime", ROLE_ON_BORROWED_STACK},
                 {"time.now", ROLE_ON_BORROWED_STACK}};
    const struct modules *modules = walker->code.modules;
    struct text name = profile_zone_name(modules->builder->profile, modules->points.at[point].zone);
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        size_t length = strlen(known[i].name);
        if (name.length >= length && memcmp(name.bytes, known[i].name, length) == 0 &&
            (name.length == length || name.bytes[length] == '.'))
            return known[i].role;
    }
    return ROLE_ORDINARY;
}

static enum role find_role(struct walker *walker, uint32_t point, uint64_t return_address)
{
    if (!ARRAY_FILL(walker->roles, point + 1))
        return ROLE_ORDINARY;
    if (walker->roles.at[point] == ROLE_UNKNOWN) {
        enum landing landing = machine_landing(&walker->code, return_address);
        walker->roles.at[point] =
            (uint8_t)(landing == LANDING_FIRST_FUNCTION ? ROLE_FIRST
                      : landing == LANDING_AFTER_SIGNAL ? ROLE_AFTER_SIGNAL
                                                        : role_by_name(walker, point));
    }
    return walker->roles.at[point];
}

static bool find_point(struct walker *walker, struct stack_frame *frame)
{
    uint64_t next = frame->registers.values[REGISTER_PC];
    struct code_reader *code = &walker->code;
    uint64_t original = next;
    /* No call is made from a stub, so only an interrupted frame can be in one. */
    if (!frame->has_called && code->counted &&
        counted_code_find_origin(code->counted, code->space, next, &original) && original != 0)
        frame->registers.values[REGISTER_PC] = original;
    frame->point = original == 0 && next != 0 ? modules_stub_point(code->modules)
                                              : code_point_at(code, frame_address(frame));
    if (frame->point == NO_INDEX)
        return false;
    frame->role =
        (uint8_t)(frame->has_called ? find_role(walker, frame->point, next) : ROLE_ORDINARY);
    if (frame->role == ROLE_AFTER_SIGNAL ||
        (frame->role == ROLE_FIRST && machine_landing(&walker->code, next) != LANDING_ORDINARY))
        frame->point = code_point_at(&walker->code, next);
    if (frame->role == ROLE_ON_BORROWED_STACK)
        frame->registers.values[REGISTER_STACK] = frame->registers.values[REGISTER_GO_STACK];
    return frame->point != NO_INDEX;
}

bool walk_start(struct walker *walker, struct stack_frame *frame, const struct registers *registers)
{
    *frame = (struct stack_frame){.registers = *registers};
    if (!find_point(walker, frame))
        return false;
    /* The frame pointer shows on which of the two stacks the function's own frame is. */
    enum { SMALL_FRAME = 256 };
    uint64_t *values = frame->registers.values;
    if (values[REGISTER_FRAME] - values[REGISTER_GO_STACK] < SMALL_FRAME &&
        values[REGISTER_FRAME] - values[REGISTER_STACK] >= SMALL_FRAME &&
        role_by_name(walker, frame->point) == ROLE_ON_BORROWED_STACK)
        values[REGISTER_STACK] = values[REGISTER_GO_STACK];
    return true;
}

static const struct rule *rule_of(const struct walker *walker, const struct stack_frame *frame)
{
    return &walker->code.modules->points.at[frame->point].rule;
}

/* Leaves the frame unfit for use unless the step is taken. */
static enum step_result step_out(struct walker *walker, struct stack_frame *frame,
                                 struct stack_bytes *stack)
{
    const struct rule *rule = rule_of(walker, frame);
    uint64_t address = frame_address(frame);
    uint64_t top = stack->top = frame_top(frame);
    bool had_called = frame->has_called;
    enum step_result outcome;
    frame->has_called = frame->role != ROLE_AFTER_SIGNAL && !rule->is_of_signal;
    if (frame->role == ROLE_AFTER_SIGNAL) {
        outcome = machine_step_from_signal(&frame->registers, stack);
    } else if (frame->role == ROLE_FIRST) {
        return STEP_AT_OUTERMOST;
    } else if (rule->kind == RULE_FRAME_POINTER) {
        frame->follows_guess = true;
        outcome = machine_guess_step(&walker->code, address, &frame->registers, stack);
    } else {
        outcome = rule_step(rule, &frame->registers, stack, &walker->code.memory);
    }
    if (outcome != STEP_TAKEN)
        return outcome;
    /* Those who make stacks for fibers mark their end so. */
    if (frame->registers.values[REGISTER_PC] == 0)
        return had_called && !frame->follows_guess ? STEP_AT_OUTERMOST : STEP_LOST;
    /* Only a signal's frame may lead to another stack; any other must lead outward. */
    if (frame->has_called && frame_top(frame) < top)
        return STEP_LOST;
    return find_point(walker, frame) ? STEP_TAKEN : STEP_LOST;
}

/* A function that has left the frame pointer alone has not saved it either. */
static enum step_result recover_frame_pointer(struct walker *walker, struct stack_frame *frame,
                                              struct stack_bytes *stack)
{
    if (!ARRAY_FILL(walker->frame_sizes, frame->point + 1))
        return STEP_LOST;
    uint32_t *size = &walker->frame_sizes.at[frame->point];
    if (*size == 0)
        *size = 1 + machine_least_frame_size(&walker->code, frame_address(frame),
                                             rule_of(walker, frame));
    return machine_find_frame(&walker->code, frame_address(frame), *size - 1, &frame->registers,
                              stack);
}

enum step_result walk_step(struct walker *walker, struct stack_frame *frame,
                           struct stack_bytes *stack)
{
    struct stack_frame caller = *frame;
    enum step_result outcome = step_out(walker, &caller, stack);
    if (outcome == STEP_LOST && frame->may_lack_frame_pointer &&
        frame->registers.values[REGISTER_FRAME] == 0) {
        caller = *frame;
        if ((outcome = recover_frame_pointer(walker, &caller, stack)) == STEP_TAKEN)
            outcome = step_out(walker, &caller, stack);
    }
    if (outcome == STEP_TAKEN && rule_of(walker, &caller)->is_of_stub)
        outcome = step_out(walker, &caller, stack);
    if (outcome != STEP_TAKEN)
        return outcome;
    if (frame->has_called && frame_top(&caller) == frame_top(frame))
        return STEP_LOST;
    *frame = caller;
    return STEP_TAKEN;
}

void walker_free(struct walker *walker)
{
    free(walker->roles.at);
    free(walker->frame_sizes.at);
}
