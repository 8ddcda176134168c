/*
 * Writes the host's machine code, and returns where it ends. A block is a function that takes the
 * toy's registers and returns the next instruction's number.
 */
#ifndef JIT_BACK_END_H
#define JIT_BACK_END_H

#include "toy.h"

#include <string.h>

enum { LONGEST_EMISSION = 24 };

uint8_t *emit_arithmetic(uint8_t *at, struct toy_instruction instruction);
uint8_t *emit_return(uint8_t *at, uint16_t next);
/* These two jump to their own end, until aim_jump is given that end and a target. */
uint8_t *emit_jump(uint8_t *at);
uint8_t *emit_jump_if_zero(uint8_t *at, uint8_t tested);
void aim_jump(uint8_t *end, const uint8_t *target);

static inline uint8_t *emit_bytes(uint8_t *at, const void *bytes, size_t size)
{
    return (uint8_t *)memcpy(at, bytes, size) + size;
}

#define EMIT(type, at, ...)                                                                        \
    emit_bytes(at, (const type[]){__VA_ARGS__}, sizeof((const type[]){__VA_ARGS__}))

#endif
