/* A toy CPU: eight 32-bit registers, and instructions that are numbered from 0. */
#ifndef JIT_TOY_H
#define JIT_TOY_H

#include <stdint.h>

enum toy_opcode {
    TOY_SET, /* to = value */
    TOY_ADD, /* to = left + right, and so on */
    TOY_SUBTRACT,
    TOY_MULTIPLY,
    TOY_AND,
    TOY_SHIFT_RIGHT,
    TOY_JUMP_IF_ZERO, /* to instruction `value`, if `left` is 0 */
    TOY_JUMP,
    TOY_HALT,
};

struct toy_instruction {
    enum toy_opcode opcode;
    uint8_t to, left, right;
    uint16_t value;
};

enum { TOY_REGISTERS = 8, TOY_PROGRAM_SIZE = 17, TOY_HALTED = 0xffff };

/* Adds up the Collatz steps of each number from register 0 down to 1, in register 1. */
extern const struct toy_instruction toy_program[TOY_PROGRAM_SIZE];

/* Runs it, and counts how often a block, which ends at a jump, begins at each instruction. */
void toy_interpret(uint32_t *registers, uint64_t *block_runs);

#endif
