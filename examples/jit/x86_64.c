/* The back end for x86-64. The toy's registers are at rdi. */
#include "back_end.h"

#ifdef __x86_64__

static uint8_t *emit_constant(uint8_t *at, uint16_t value)
{
    return EMIT(uint32_t, EMIT(uint8_t, at, 0xb8), value); /* mov eax, value */
}

uint8_t *emit_arithmetic(uint8_t *at, struct toy_instruction instruction)
{
    /* Each works on eax and ecx, and is padded with a nop. */
    static const uint8_t operations[][3] = {[TOY_ADD] = {0x01, 0xc8, 0x90},
                                            [TOY_SUBTRACT] = {0x29, 0xc8, 0x90},
                                            [TOY_MULTIPLY] = {0x0f, 0xaf, 0xc1},
                                            [TOY_AND] = {0x21, 0xc8, 0x90},
                                            [TOY_SHIFT_RIGHT] = {0xd3, 0xe8, 0x90}};
    if (instruction.opcode == TOY_SET) {
        at = emit_constant(at, instruction.value);
    } else {
        at = EMIT(uint8_t, at, 0x8b, 0x47, (uint8_t)(4 * instruction.left), 0x8b, 0x4f,
                  (uint8_t)(4 * instruction.right));
        at = emit_bytes(at, operations[instruction.opcode], sizeof *operations);
    }
    return EMIT(uint8_t, at, 0x89, 0x47, (uint8_t)(4 * instruction.to));
}

uint8_t *emit_return(uint8_t *at, uint16_t next)
{
    return EMIT(uint8_t, emit_constant(at, next), 0xc3);
}

uint8_t *emit_jump(uint8_t *at)
{
    return EMIT(uint8_t, at, 0xe9, 0, 0, 0, 0);
}

uint8_t *emit_jump_if_zero(uint8_t *at, uint8_t tested)
{
    return EMIT(uint8_t, at, 0x83, 0x7f, (uint8_t)(4 * tested), 0, 0x0f, 0x84, 0, 0, 0,
                0); /* cmp; je */
}

void aim_jump(uint8_t *end, const uint8_t *target)
{
    EMIT(int32_t, end - 4, (int32_t)(target - end));
}

#endif
