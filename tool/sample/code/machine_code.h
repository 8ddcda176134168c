/*
 * What the instructions tell where unwind rules tell nothing. With cpu.h, this is all that depends
 * on the CPU. Only x86-64 is known; on other CPUs nothing is recognized.
 */
#ifndef LAPSE_CODE_MACHINE_CODE_H
#define LAPSE_CODE_MACHINE_CODE_H

#include "sample/code/code_reader.h"

/* Places that a function returns to although they never called it. */
enum landing {
    LANDING_ORDINARY,
    LANDING_FIRST_FUNCTION, /* the end of a fiber or a goroutine */
    LANDING_AFTER_SIGNAL
};

enum call_verdict {
    CALL_NONE,      /* no call instruction ends there */
    CALL_ELSEWHERE, /* it cannot have led to that function */
    CALL_POSSIBLE,
    CALL_CERTAIN
};

enum landing machine_landing(struct code_reader *code, uint64_t return_address);
/* Whether the instruction before the return address called the function that holds `callee`. */
enum call_verdict machine_judge_call(struct code_reader *code, uint64_t return_address,
                                     uint64_t callee);
/* These two are like rule_step. `address` is of the instruction that runs, or of the open call. */
enum step_result machine_step_from_signal(struct registers *registers, struct stack_bytes *stack);
enum step_result machine_guess_step(struct code_reader *code, uint64_t address,
                                    struct registers *registers, struct stack_bytes *stack);
/* How far at least the frame pointer lies above the stack pointer, by the function's prologue. */
uint32_t machine_least_frame_size(struct code_reader *code, uint64_t address,
                                  const struct rule *rule);
/* Sets the frame pointer to the first place from there on that a call has made. */
enum step_result machine_find_frame(struct code_reader *code, uint64_t address, uint32_t least_size,
                                    struct registers *registers, struct stack_bytes *stack);

#endif
