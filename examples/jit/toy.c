#include "toy.h"

#include <stdbool.h>

enum { START, STEPS, NUMBER, SCRATCH, ONE, THREE };
enum { NEXT_START = 2, NEXT_STEP = 4, EVEN = 12, REACHED_ONE = 14, DONE = 16 };

const struct toy_instruction toy_program[TOY_PROGRAM_SIZE] = {
    {TOY_SET, ONE, 0, 0, 1},
    {TOY_SET, THREE, 0, 0, 3},
    [NEXT_START] = {TOY_JUMP_IF_ZERO, 0, START, 0, DONE},
    {TOY_AND, NUMBER, START, START, 0},
    [NEXT_STEP] = {TOY_SUBTRACT, SCRATCH, NUMBER, ONE, 0},
    {TOY_JUMP_IF_ZERO, 0, SCRATCH, 0, REACHED_ONE},
    {TOY_ADD, STEPS, STEPS, ONE, 0},
    {TOY_AND, SCRATCH, NUMBER, ONE, 0},
    {TOY_JUMP_IF_ZERO, 0, SCRATCH, 0, EVEN},
    {TOY_MULTIPLY, NUMBER, NUMBER, THREE, 0},
    {TOY_ADD, NUMBER, NUMBER, ONE, 0},
    {TOY_JUMP, 0, 0, 0, NEXT_STEP},
    [EVEN] = {TOY_SHIFT_RIGHT, NUMBER, NUMBER, ONE, 0},
    {TOY_JUMP, 0, 0, 0, NEXT_STEP},
    [REACHED_ONE] = {TOY_SUBTRACT, START, START, ONE, 0},
    {TOY_JUMP, 0, 0, 0, NEXT_START},
    [DONE] = {TOY_HALT, 0, 0, 0, 0},
};

static uint32_t calculate(struct toy_instruction instruction, uint32_t left, uint32_t right)
{
    switch (instruction.opcode) {
    case TOY_ADD:
        return left + right;
    case TOY_SUBTRACT:
        return left - right;
    case TOY_MULTIPLY:
        return left * right;
    case TOY_AND:
        return left & right;
    case TOY_SHIFT_RIGHT:
        return left >> right;
    default:
        return instruction.value;
    }
}

void toy_interpret(uint32_t *registers, uint64_t *block_runs)
{
    bool begins_block = true;
    for (unsigned pc = 0;;) {
        struct toy_instruction instruction = toy_program[pc];
        block_runs[pc++] += begins_block;
        begins_block = instruction.opcode >= TOY_JUMP_IF_ZERO;
        if (!begins_block)
            registers[instruction.to] =
                calculate(instruction, registers[instruction.left], registers[instruction.right]);
        else if (instruction.opcode == TOY_HALT)
            return;
        else if (instruction.opcode == TOY_JUMP || registers[instruction.left] == 0)
            pc = instruction.value;
    }
}
