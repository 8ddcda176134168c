#include "count/instruction.h"

#include <Zydis/Zydis.h>

static uint32_t bit_of(ZydisRegister part)
{
    ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, part);
    return ZydisRegisterGetClass(whole) == ZYDIS_REGCLASS_GPR64 ? 1U << ZydisRegisterGetId(whole)
                                                                : 0;
}

static enum flow flow_of(const ZydisDecodedInstruction *decoded)
{
    enum { SHORT_BRANCH = 0x70, NEAR_BRANCH = 0x80 };
    bool is_direct = decoded->raw.imm[0].is_relative;
    bool is_plain =
        decoded->meta.branch_type != ZYDIS_BRANCH_TYPE_FAR && decoded->raw.imm[0].size != 16;
    uint8_t group = decoded->opcode & 0xf0;
    switch (decoded->mnemonic) {
    case ZYDIS_MNEMONIC_CALL:
        return !is_plain ? FLOW_INVALID : is_direct ? FLOW_CALL : FLOW_POINTER_CALL;
    case ZYDIS_MNEMONIC_JMP:
        return !is_plain ? FLOW_INVALID : is_direct ? FLOW_JUMP : FLOW_POINTER_JUMP;
    case ZYDIS_MNEMONIC_RET:
        return FLOW_RETURN;
    case ZYDIS_MNEMONIC_UD0:
    case ZYDIS_MNEMONIC_UD1:
    case ZYDIS_MNEMONIC_UD2:
    case ZYDIS_MNEMONIC_HLT:
        return FLOW_TRAP;
    default:
        return !is_direct                                      ? FLOW_NEXT
               : !is_plain                                     ? FLOW_INVALID
               : group == SHORT_BRANCH || group == NEAR_BRANCH ? FLOW_BRANCH
                                                               : FLOW_ODD_BRANCH;
    }
}

static void add_memory_operand(struct shape *shape, const ZydisDecodedInstruction *decoded,
                               const ZydisDecodedOperand *operand)
{
    uint32_t registers = bit_of(operand->mem.base) | bit_of(operand->mem.index);
    bool is_relative = operand->mem.base == ZYDIS_REGISTER_RIP;
    shape->reads |= registers;
    if (!shape->is_lea && (operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ))
        shape->reads_memory_at |= (uint16_t)registers;
    if (operand->mem.base == ZYDIS_REGISTER_RSP && operand->mem.disp.has_displacement &&
        decoded->raw.disp.size == 8)
        shape->stack_offset_at = decoded->raw.disp.offset;
    if (operand->mem.base == ZYDIS_REGISTER_EIP)
        shape->flow = FLOW_INVALID;
    if (operand->mem.disp.has_displacement && decoded->raw.disp.size == 32)
        *(is_relative ? &shape->relative_at : &shape->absolute_at) = decoded->raw.disp.offset;
}

static void add_operands(struct shape *shape, const ZydisDecodedInstruction *decoded,
                         const ZydisDecodedOperand *operands)
{
    ZydisMnemonic name = decoded->mnemonic;
    /* These two leave their result as it was if they find no bit. */
    bool always_writes = name != ZYDIS_MNEMONIC_BSF && name != ZYDIS_MNEMONIC_BSR;
    for (const ZydisDecodedOperand *at = operands; at < operands + decoded->operand_count; at++) {
        if (at->type == ZYDIS_OPERAND_TYPE_MEMORY)
            add_memory_operand(shape, decoded, at);
        if (at->type != ZYDIS_OPERAND_TYPE_REGISTER)
            continue;
        bool is_set = at->actions == ZYDIS_OPERAND_ACTION_WRITE && at->size >= 32 && always_writes;
        *(is_set ? &shape->sets : &shape->reads) |= bit_of(at->reg.value);
    }
    if ((name == ZYDIS_MNEMONIC_XOR || name == ZYDIS_MNEMONIC_SUB) && operands[0].size >= 32 &&
        operands[0].type == ZYDIS_OPERAND_TYPE_REGISTER &&
        operands[1].type == ZYDIS_OPERAND_TYPE_REGISTER &&
        operands[0].reg.value == operands[1].reg.value) {
        shape->sets = shape->reads;
        shape->reads = 0;
    }
}

static struct shape shape_of(const ZydisDecodedInstruction *decoded,
                             const ZydisDecodedOperand *operands)
{
    const ZydisAccessedFlags *flags = decoded->cpu_flags;
    const struct ZydisDecodedInstructionRawImm_ *constant = decoded->raw.imm;
    struct shape shape = {
        .length = decoded->length,
        .flow = (uint8_t)flow_of(decoded),
        .distance_size = constant->is_relative ? constant->size / 8 : 0,
        .constant_size = !constant->is_relative && constant->size >= 32 ? constant->size / 8 : 0,
        .is_lea = decoded->mnemonic == ZYDIS_MNEMONIC_LEA,
        .is_padding =
            decoded->mnemonic == ZYDIS_MNEMONIC_NOP || decoded->mnemonic == ZYDIS_MNEMONIC_INT3,
        .uses_kernel = decoded->meta.category == ZYDIS_CATEGORY_SYSCALL ||
                       decoded->meta.category == ZYDIS_CATEGORY_INTERRUPT,
        .sets_thread_pointer = decoded->mnemonic == ZYDIS_MNEMONIC_WRFSBASE};
    if (!shape.is_padding)
        add_operands(&shape, decoded, operands);
    shape.reads |= (shape.uses_kernel ? ALL_REGISTERS : 0U) | (flags->tested << 16 & ALL_FLAGS);
    shape.sets |=
        (flags->modified | flags->set_0 | flags->set_1 | flags->undefined) << 16 & ALL_FLAGS;
    return shape;
}

/* The shape does not depend on the bytes that follow `count`. */
static void remember(struct decoder *decoder, const uint8_t *bytes, size_t count,
                     struct shape shape)
{
    enum { MOST_NODES = 1 << 15 };
    if (decoder->nodes.count > MOST_NODES || !ARRAY_FILL(decoder->nodes, 1))
        return;
    uint32_t node = 0;
    for (size_t i = 0; i + 1 < count; i++) {
        uint32_t link = decoder->nodes.at[node].links[bytes[i]];
        if (link % LINK_UNIT != 0 || (link == 0 && !ARRAY_GROW(decoder->nodes, 1)))
            return;
        if (link == 0)
            link = decoder->nodes.at[node].links[bytes[i]] = (decoder->nodes.count - 1) * LINK_UNIT;
        node = link / LINK_UNIT;
    }
    bool is_plain = shape.flow == FLOW_NEXT && !shape.relative_at && !shape.absolute_at &&
                    !shape.constant_size && !shape.sets_thread_pointer;
    if (ARRAY_APPEND(decoder->shapes, shape))
        decoder->nodes.at[node].links[bytes[count - 1]] = (decoder->shapes.count - 1) * LINK_UNIT +
                                                          (is_plain ? LINK_IS_PLAIN : 0U) +
                                                          shape.length;
}

const struct shape *decoder_read_new(struct decoder *decoder, const uint8_t *bytes, size_t size)
{
    static const struct shape invalid = {.length = 1, .flow = FLOW_INVALID};
    ZydisDecoder zydis;
    ZydisDecodedInstruction decoded;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    ZydisDecoderInit(&zydis, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    if (!ZYAN_SUCCESS(ZydisDecoderDecodeFull(&zydis, bytes, size, &decoded, operands)))
        return &invalid;
    decoder->latest = shape_of(&decoded, operands);
    /* 3DNow! has its opcode after its constants. */
    if (decoded.encoding != ZYDIS_INSTRUCTION_ENCODING_3DNOW)
        remember(decoder, bytes,
                 decoded.raw.disp.size     ? decoded.raw.disp.offset
                 : decoded.raw.imm[0].size ? decoded.raw.imm[0].offset
                                           : decoded.length,
                 decoder->latest);
    return &decoder->latest;
}

void decoder_free(struct decoder *decoder)
{
    free(decoder->nodes.at);
    free(decoder->shapes.at);
}
