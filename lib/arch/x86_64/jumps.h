/* Decodes the instruction after gcc's return hook, which is a return or a tail call. */
#ifndef LAPSE_ARCH_X86_64_JUMPS_H
#define LAPSE_ARCH_X86_64_JUMPS_H

#include "record/functions.h"

enum {
    OPCODE_PUSH = 0x68,
    OPCODE_JUMP = 0xe9,
    OPCODE_SHORT_JUMP = 0xeb,
    OPCODE_INDIRECT = 0xff,
    MODRM_JUMP_BY_RIP = 0x25,
    REGISTER_RSP = 4,
    REGISTER_RBP = 5,
};

static ALWAYS_INLINE uintptr_t signed_32_at(const uint8_t *code)
{
    int32_t value;
    __builtin_memcpy(&value, code, sizeof value);
    return (uintptr_t)(intptr_t)value;
}

static ALWAYS_INLINE uintptr_t signed_8_at(const uint8_t *code)
{
    return (uintptr_t)(intptr_t)(int8_t)*code;
}

/* Skips endbr64, and the prefixes bnd and notrack. */
static ALWAYS_INLINE const uint8_t *skip_branch_marks(const uint8_t *code)
{
    if (code[0] == 0xf3 && code[1] == 0x0f && code[2] == 0x1e)
        code += 4;
    return code + (*code == 0xf2 || *code == 0x3e);
}

/* A jump to another module goes through a stub, whose slot at first leads to the loader. */
static ALWAYS_INLINE uintptr_t target_behind_stub(const uint8_t *target)
{
    const uint8_t *stub = skip_branch_marks(target);
    if (stub[0] != OPCODE_INDIRECT || stub[1] != MODRM_JUMP_BY_RIP)
        return (uintptr_t)target;
    target = *(const uint8_t *const *)((uintptr_t)stub + 6 + signed_32_at(stub + 2));
    return target && *skip_branch_marks(target) != OPCODE_PUSH ? (uintptr_t)target
                                                               : JUMP_TARGET_UNKNOWN;
}

static ALWAYS_INLINE uintptr_t indirect_target(const uint8_t *modrm, unsigned rex,
                                               const uintptr_t *registers)
{
    unsigned mode = *modrm >> 6;
    unsigned base = *modrm & 7u;
    const uint8_t *rest = modrm + 1;
    uintptr_t address = 0;
    if (mode == 3)
        return registers[base | (rex & 1) << 3];
    if (*modrm == MODRM_JUMP_BY_RIP)
        return *(const uintptr_t *)((uintptr_t)rest + 4 + signed_32_at(rest));
    if (base == REGISTER_RSP) {
        unsigned index = (*rest >> 3 & 7u) | (rex & 2) << 2;
        address = index == REGISTER_RSP ? 0 : registers[index] << (*rest >> 6);
        base = *rest++ & 7u;
    }
    if (mode == 0 && base == REGISTER_RBP)
        address += signed_32_at(rest);
    else
        address += registers[base | (rex & 1) << 3] + (mode == 2   ? signed_32_at(rest)
                                                       : mode == 1 ? signed_8_at(rest)
                                                                   : 0);
    return *(const uintptr_t *)address;
}

/* Returns 0 if it is no jump. */
static ALWAYS_INLINE uintptr_t jump_target(const uint8_t *code, const uintptr_t *registers)
{
    enum { PREFIX_FS = 0x64, REX = 0x40 };
    if (*code == OPCODE_JUMP)
        return target_behind_stub((const uint8_t *)((uintptr_t)code + 5 + signed_32_at(code + 1)));
    if (*code == OPCODE_SHORT_JUMP)
        return (uintptr_t)code + 2 + signed_8_at(code + 1);
    code = skip_branch_marks(code);
    if (*code == PREFIX_FS)
        return JUMP_TARGET_UNKNOWN;
    unsigned rex = (*code & 0xf0) == REX ? *code++ : 0;
    return code[0] == OPCODE_INDIRECT && (code[1] >> 3 & 7) == 4
               ? indirect_target(code + 1, rex, registers)
               : 0;
}

#endif
