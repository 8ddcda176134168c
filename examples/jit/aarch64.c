/* The back end for AArch64. The toy's registers are at x0. */
#include "back_end.h"

#ifdef __aarch64__

#define LOAD(host, toy) (0xb9400000 | (uint32_t)(toy) << 10 | (host))
#define CONSTANT(host, value) (0x52800000 | (uint32_t)(value) << 5 | (host))

uint8_t *emit_arithmetic(uint8_t *at, struct toy_instruction instruction)
{
    /* Each is w1 = w1 and w2. */
    static const uint32_t operations[] = {[TOY_ADD] = 0x0b020021,
                                          [TOY_SUBTRACT] = 0x4b020021,
                                          [TOY_MULTIPLY] = 0x1b027c21,
                                          [TOY_AND] = 0x0a020021,
                                          [TOY_SHIFT_RIGHT] = 0x1ac22421};
    if (instruction.opcode == TOY_SET)
        at = EMIT(uint32_t, at, CONSTANT(1, instruction.value));
    else
        at = EMIT(uint32_t, at, LOAD(1, instruction.left), LOAD(2, instruction.right),
                  operations[instruction.opcode]);
    return EMIT(uint32_t, at, 0xb9000001 | (uint32_t)instruction.to << 10); /* str w1 */
}

uint8_t *emit_return(uint8_t *at, uint16_t next)
{
    return EMIT(uint32_t, at, CONSTANT(0, next), 0xd65f03c0);
}

uint8_t *emit_jump(uint8_t *at)
{
    return EMIT(uint32_t, at, 0x14000001);
}

uint8_t *emit_jump_if_zero(uint8_t *at, uint8_t tested)
{
    return emit_jump(EMIT(uint32_t, at, LOAD(1, tested), 0x35000041)); /* cbnz w1 over the jump */
}

void aim_jump(uint8_t *end, const uint8_t *target)
{
    EMIT(uint32_t, end - 4, 0x14000000 | ((uint32_t)(target - (end - 4)) >> 2 & 0x3ffffff));
}

#endif
