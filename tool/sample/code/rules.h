/* How to get from a frame to its caller's, as a binary's call-frame information says. */
#ifndef LAPSE_CODE_RULES_H
#define LAPSE_CODE_RULES_H

#include "sample/code/process_memory.h"
#include "sample/cpu.h"

#include <elfutils/libdw.h>

enum rule_kind {
    RULE_FRAME_POINTER, /* there is no information, so the step has to be guessed */
    RULE_OUTERMOST,
    RULE_PLAIN,
    RULE_GENERAL
};

enum { KEPT_REGISTERS = sizeof((int[]){CPU_KEPT_REGISTERS}) / sizeof(int) };

/* The frame's base is its caller's stack pointer, which DWARF calls the CFA. */
struct rule {
    uint8_t kind;
    bool is_of_signal; /* the frame above was interrupted, and made no call */
    bool is_of_stub;   /* it stands in for a return address, which it keeps in a table */
    uint8_t base_register;
    union {
        struct {
            int32_t base_offset;
            int16_t return_at;                /* from the base */
            int16_t saved_at[KEPT_REGISTERS]; /* the same, or 0 if it is still in its register */
        };
        Dwarf_Frame *general;
    };
};

/* A stack's bytes, from `address` on. */
struct stack_bytes {
    uint64_t address;
    const uint8_t *bytes;
    size_t size;
    uint64_t top;     /* the stack pointer, below which nothing is kept */
    uint64_t missing; /* the last word that was needed and is not among the bytes */
};

enum step_result { STEP_TAKEN, STEP_AT_OUTERMOST, STEP_NEEDS_MORE_STACK, STEP_LOST };

enum step_result stack_read(struct stack_bytes *stack, uint64_t address, uint64_t *value);

/* Returns false if the information does not cover the address. */
bool rule_find(struct rule *rule, Dwarf_CFI *information, uint64_t address);
void rule_free(struct rule *rule);
/* Turns the registers into the caller's. They mean nothing unless the step is taken. */
enum step_result rule_step(const struct rule *rule, struct registers *registers,
                           struct stack_bytes *stack, struct process_memory *memory);

#endif
