#include "count/stubs.h"

enum { TRAP = 0xcc, JUMP = 0xe9, WIDE = 0x48, STUB_ALIGNMENT = 16 };

static void put_bytes(struct stubs *stubs, const void *bytes, size_t size)
{
    if (stubs->code.capacity - stubs->code.count >= size)
        stubs->code.count += (uint32_t)size;
    else if (!ARRAY_GROW(stubs->code, (uint32_t)size))
        stubs->lacks_memory = true;
    if (!stubs->lacks_memory)
        memcpy(stubs->code.at + stubs->code.count - size, bytes, size);
}

#define PUT(stubs, ...) put_bytes(stubs, (uint8_t[]){__VA_ARGS__}, sizeof((uint8_t[]){__VA_ARGS__}))

static void put_number(struct stubs *stubs, uint32_t number)
{
    put_bytes(stubs, &number, sizeof number);
}

static void put_linked(struct stubs *stubs, enum link_kind kind, uint32_t number)
{
    stubs->lacks_memory |= !ARRAY_APPEND(stubs->links, stubs->code.count * LINK_KINDS + kind);
    put_number(stubs, number);
}

/* These two end an instruction. */
static void put_distance_to_stub(struct stubs *stubs, uint32_t place)
{
    put_number(stubs, place - (stubs->code.count + 4));
}

static void put_distance_to_address(struct stubs *stubs, uint32_t address)
{
    put_linked(stubs, LINK_DISTANCE, address - (stubs->code.count + 4));
}

static void put_distance(struct stubs *stubs, struct destination to)
{
    (to.kind == TO_STUB ? put_distance_to_stub : put_distance_to_address)(stubs, to.at);
}

static void set_origin(struct stubs *stubs, uint32_t address)
{
    uint32_t last = stubs->origins.count ? stubs->origins.at[stubs->origins.count - 1].address : 0;
    if (address != last)
        stubs->lacks_memory |=
            !ARRAY_APPEND(stubs->origins, (struct origin){stubs->code.count, address});
}

/* The prefix of a 64-bit instruction with these registers in its two fields. */
static uint8_t prefix(int first, int second)
{
    return (uint8_t)(WIDE | first / 8 << 2 | second / 8);
}

/* The values of the second field that name no register, and the modes. */
enum { WITH_INDEX = 4, FROM_RIP = 5 };
enum mode { AT_REGISTER, AT_SHORT_OFFSET, AT_LONG_OFFSET, IN_REGISTER };

static uint8_t fields(enum mode mode, int first, int second)
{
    return (uint8_t)((int)mode << 6 | first % 8 << 3 | second % 8);
}

enum { STORE = 0x89, LOAD = 0x8b, LEA = 0x8d, TEST = 0x85, JUMP_IF_ZERO = 0x74, GROUP = 0xff };

/* Between a register and a word below the stack pointer, where no signal writes. */
static void put_spill(struct stubs *stubs, uint8_t opcode, int number, int word)
{
    PUT(stubs, prefix(number, 0), opcode, fields(AT_SHORT_OFFSET, number, WITH_INDEX), 0x24,
        (uint8_t)(-8 * word));
}

void stubs_start(struct stubs *stubs)
{
    enum { PUSH = 0x50, HIGH_REGISTER = 0x41 };
    put_bytes(stubs, &(uint64_t){0}, sizeof(uint64_t));
    for (int i = 0; i <= R11; i++) {
        stubs->ways_to_counters[i] = stubs->code.count;
        PUT(stubs, WIDE, LEA, 0x64, 0x24, 0x80); /* lea -128(%rsp), %rsp */
        PUT(stubs, i < 8 ? 0x40 : HIGH_REGISTER, (uint8_t)(PUSH + i % 8));
        PUT(stubs, GROUP, fields(AT_REGISTER, 4, FROM_RIP));
        put_distance_to_stub(stubs, 0);
    }
}

/*
 * empty:  lea   retry(%rip), %r
 *         jmp   counters_take_entry
 * stub:   mov   %r, -8(%rsp)           if no register is free
 * retry:  mov   %fs:own_cell, %r
 *         mov   (%r), %r
 *         test  %r, %r
 *         jz    empty
 *         incq  counter(%r)            one instruction, so a signal handler may count here too
 *         mov   -8(%rsp), %r
 */
uint32_t stubs_count(struct stubs *stubs, struct count_request request)
{
    enum { EMPTY_SIZE = 12, SPILL_SIZE = 5, THREAD_SEGMENT = 0x64, NO_BASE = 0x25 };
    bool is_saved = request.free_register < 0;
    int r = is_saved ? R11 : request.free_register;
    set_origin(stubs, 0);
    while ((stubs->code.count + EMPTY_SIZE) % STUB_ALIGNMENT != 0 && !stubs->lacks_memory)
        PUT(stubs, TRAP);
    uint32_t empty = stubs->code.count;
    uint32_t stub = empty + EMPTY_SIZE;
    PUT(stubs, prefix(r, 0), LEA, fields(AT_REGISTER, r, FROM_RIP));
    put_distance_to_stub(stubs, stub + (is_saved ? SPILL_SIZE : 0));
    stubs_jump(stubs, (struct destination){TO_STUB, stubs->ways_to_counters[r]});
    if (is_saved)
        put_spill(stubs, STORE, r, 1);
    PUT(stubs, THREAD_SEGMENT, prefix(r, 0), LOAD, fields(AT_REGISTER, r, WITH_INDEX), NO_BASE);
    put_linked(stubs, LINK_THREAD, 0);
    PUT(stubs, prefix(r, r), LOAD, fields(AT_REGISTER, r, r));
    PUT(stubs, prefix(r, r), TEST, fields(IN_REGISTER, r, r));
    PUT(stubs, JUMP_IF_ZERO, (uint8_t)(empty - (stubs->code.count + 2)));
    if (request.slot != 0) {
        put_spill(stubs, STORE, R10, 2);
        PUT(stubs, prefix(R10, 0), LOAD, fields(AT_REGISTER, R10, FROM_RIP));
        put_distance_to_address(stubs, request.slot);
        PUT(stubs, prefix(R10, r), STORE, fields(AT_LONG_OFFSET, R10, r));
        put_linked(stubs, LINK_COUNTER, request.target * (uint32_t)sizeof(uint64_t));
        put_spill(stubs, LOAD, R10, 2);
    }
    PUT(stubs, prefix(0, r), GROUP, fields(AT_LONG_OFFSET, 0, r));
    put_linked(stubs, LINK_COUNTER, request.counter * (uint32_t)sizeof(uint64_t));
    if (is_saved)
        put_spill(stubs, LOAD, r, 1);
    return stub;
}

void stubs_jump(struct stubs *stubs, struct destination to)
{
    if (to.kind == THROUGH_SLOT)
        PUT(stubs, GROUP, fields(AT_REGISTER, 4, FROM_RIP));
    else
        PUT(stubs, JUMP);
    put_distance(stubs, to);
}

void stubs_redirect(struct stubs *stubs, uint32_t end, uint32_t place)
{
    uint32_t distance = place - end;
    if (!stubs->lacks_memory)
        memcpy(stubs->code.at + end - sizeof distance, &distance, sizeof distance);
}

/* The callee returns to where the call was, so that no unwinder ever meets a stub's address. */
static void put_call(struct stubs *stubs, uint32_t return_address, struct destination to)
{
    PUT(stubs, GROUP, fields(AT_REGISTER, 6, FROM_RIP)); /* push */
    put_number(stubs, to.kind == THROUGH_SLOT ? JUMP_SIZE + 1 : JUMP_SIZE);
    set_origin(stubs, 0);
    stubs_jump(stubs, to);
    put_linked(stubs, LINK_ADDRESS, return_address);
    put_number(stubs, 0);
}

void stubs_move(struct stubs *stubs, const struct code_map *map, uint32_t address,
                struct destination to)
{
    struct shape shape = shape_at(map, address);
    const uint8_t *bytes = bytes_at(map, address);
    set_origin(stubs, address);
    if (flow_is_call(shape.flow)) {
        put_call(stubs, address + shape.length, to);
    } else if (shape.flow == FLOW_BRANCH) {
        PUT(stubs, 0x0f, 0x80 | (bytes[shape.length - shape.distance_size - 1] & 0xf));
        put_distance(stubs, to);
    } else if (shape.flow == FLOW_JUMP || (shape.flow == FLOW_POINTER_JUMP && shape.relative_at)) {
        stubs_jump(stubs, to);
    } else if (shape.relative_at) {
        uint32_t end = stubs->code.count + shape.length;
        put_bytes(stubs, bytes, shape.relative_at);
        put_linked(stubs, LINK_DISTANCE, operand_of(map, address, shape) - end);
        put_bytes(stubs, bytes + shape.relative_at + 4, shape.length - shape.relative_at - 4U);
    } else {
        put_bytes(stubs, bytes, shape.length);
    }
}

void stubs_resume(struct stubs *stubs, uint32_t address)
{
    set_origin(stubs, address);
    stubs_jump(stubs, (struct destination){TO_ADDRESS, address});
}

void stubs_free(struct stubs *stubs)
{
    free(stubs->code.at);
    free(stubs->links.at);
    free(stubs->origins.at);
}
