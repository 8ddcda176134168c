/* What counting must know of an x86-64 instruction. */
#ifndef LAPSE_COUNT_INSTRUCTION_H
#define LAPSE_COUNT_INSTRUCTION_H

#include "profile/containers.h"

enum flow {
    FLOW_INVALID,
    FLOW_NEXT,
    FLOW_CALL,
    FLOW_JUMP,
    FLOW_BRANCH,     /* jumps on a condition */
    FLOW_ODD_BRANCH, /* such as jrcxz, which cannot be given a far target */
    FLOW_POINTER_CALL,
    FLOW_POINTER_JUMP,
    FLOW_RETURN,
    FLOW_TRAP
};

/* A set has a bit for each general register, by its number in machine code, and each flag. */
enum { R10 = 10, R11 = 11, ALL_REGISTERS = 0xffff, ALL_FLAGS = 0x8c5 << 16 };

/* All of an instruction but the constants at its end. */
struct shape {
    uint32_t reads;
    uint32_t sets;            /* whole, whatever they held */
    uint16_t reads_memory_at; /* the registers that make up the address */
    uint8_t length;
    uint8_t flow;
    uint8_t distance_size;   /* of a relative target, which is the last bytes */
    uint8_t relative_at;     /* where a distance from rip is, or 0 */
    uint8_t absolute_at;     /* where another 4-byte displacement is, or 0 */
    uint8_t constant_size;   /* of an immediate of 4 or 8 bytes at the end, or 0 */
    uint8_t stack_offset_at; /* where a 1-byte displacement from rsp is, or 0 */
    bool is_lea, is_padding, uses_kernel, sets_thread_pointer;
};

/*
 * By the next byte, a link to nothing, a node or a shape. That is an index times LINK_UNIT, and for
 * a shape also its length, and LINK_IS_PLAIN if it only computes.
 */
struct shape_node {
    uint32_t links[256];
};

enum { LINK_LENGTH = 15, LINK_IS_PLAIN = 16, LINK_UNIT = 32 };

/*
 * A program has millions of instructions, but few shapes. Each is decoded once, and then found by
 * its first bytes. Zero is an empty one.
 */
struct decoder {
    ARRAY_OF(struct shape_node) nodes;
    ARRAY_OF(struct shape) shapes;
    struct shape latest;
};

/* What it returns lasts until the next call. */
const struct shape *decoder_read_new(struct decoder *decoder, const uint8_t *bytes, size_t size);
void decoder_free(struct decoder *decoder);

/* Returns the link to its shape, or 0 if that is not known yet. */
static ALWAYS_INLINE uint32_t decoder_find(const struct decoder *decoder, const uint8_t *bytes,
                                           size_t size)
{
    uint32_t link = 0;
    for (size_t i = 0; i < size && decoder->nodes.at; i++)
        if ((link = decoder->nodes.at[link / LINK_UNIT].links[bytes[i]]) == 0 ||
            link % LINK_UNIT != 0)
            break;
    return (link & LINK_LENGTH) - 1 < size ? link : 0;
}

/* Its flow is FLOW_INVALID if the bytes are no instruction, or too few. */
static ALWAYS_INLINE struct shape decoder_read(struct decoder *decoder, const uint8_t *bytes,
                                               size_t size)
{
    uint32_t link = decoder_find(decoder, bytes, size);
    return *(link ? &decoder->shapes.at[link / LINK_UNIT] : decoder_read_new(decoder, bytes, size));
}

static inline bool flow_goes_on(enum flow flow)
{
    return flow != FLOW_JUMP && flow != FLOW_POINTER_JUMP && flow != FLOW_RETURN &&
           flow != FLOW_TRAP && flow != FLOW_INVALID;
}

static inline bool flow_is_call(enum flow flow)
{
    return flow == FLOW_CALL || flow == FLOW_POINTER_CALL;
}

#endif
