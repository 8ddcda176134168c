/* The back end for ARMv7, in ARM state. The toy's registers are at r0. */
#include "back_end.h"

#ifdef __arm__

#define LOAD(host, toy) (0xe5900000 | (host) << 12 | 4u * (toy))
#define CONSTANT(host, value)                                                                      \
    (0xe3000000 | ((value)&0xf000u) << 4 | (host) << 12 | ((value)&0xfffu))

uint8_t *emit_arithmetic(uint8_t *at, struct toy_instruction instruction)
{
    /* Each is r1 = r1 and r2. */
    static const uint32_t operations[] = {[TOY_ADD] = 0xe0811002,
                                          [TOY_SUBTRACT] = 0xe0411002,
                                          [TOY_MULTIPLY] = 0xe0010291,
                                          [TOY_AND] = 0xe0011002,
                                          [TOY_SHIFT_RIGHT] = 0xe1a01231};
    if (instruction.opcode == TOY_SET)
        at = EMIT(uint32_t, at, CONSTANT(1, instruction.value));
    else
        at = EMIT(uint32_t, at, LOAD(1, instruction.left), LOAD(2, instruction.right),
                  operations[instruction.opcode]);
    return EMIT(uint32_t, at, 0xe5801000 | 4u * instruction.to); /* str r1 */
}

uint8_t *emit_return(uint8_t *at, uint16_t next)
{
    return EMIT(uint32_t, at, CONSTANT(0, next), 0xe12fff1e);
}

uint8_t *emit_jump(uint8_t *at)
{
    return EMIT(uint32_t, at, 0xeaffffff);
}

uint8_t *emit_jump_if_zero(uint8_t *at, uint8_t tested)
{
    return emit_jump(
        EMIT(uint32_t, at, LOAD(1, tested), 0xe3510000, 0x1a000000)); /* cmp; bne over the jump */
}

void aim_jump(uint8_t *end, const uint8_t *target)
{
    EMIT(uint32_t, end - 4, 0xea000000 | ((uint32_t)(target - (end + 4)) >> 2 & 0xffffff));
}

#endif
