/*
 * A stack that is read from a running thread may be the remains of one stack below the beginning of
 * another. Where they meet is a call that never happened, and this finds it.
 */
#ifndef LAPSE_STACKS_CALL_CHECK_H
#define LAPSE_STACKS_CALL_CHECK_H

#include "sample/stacks/walk.h"

struct call_check {
    struct index_map calls;            /* what is known, by a caller's point and a callee's zone */
    ARRAY_OF(uint64_t) sampled_ns;     /* by point: when a sample last held a call from there */
    ARRAY_OF(bool) is_called_directly; /* by zone */
};

/* For a call that a sample holds, and which therefore did happen. */
void call_check_learn(struct call_check *check, struct code_reader *code,
                      const struct stack_frame *callee, const struct stack_frame *caller,
                      uint64_t time_ns);
bool call_check_passes(struct call_check *check, struct code_reader *code,
                       const struct stack_frame *callee, const struct stack_frame *caller,
                       uint64_t time_ns);
void call_check_free(struct call_check *check);

#endif
