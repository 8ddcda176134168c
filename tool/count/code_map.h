/* What is known of a binary's code, byte by byte and function by function. */
#ifndef LAPSE_COUNT_CODE_MAP_H
#define LAPSE_COUNT_CODE_MAP_H

#include "count/instruction.h"
#include "symbols/symbol_table.h"

#include <string.h>

enum mark {
    MARK_FUNCTION = 1 << 0,    /* one starts here */
    MARK_INSTRUCTION = 1 << 1, /* one starts here, and some path leads to it */
    MARK_INSIDE = 1 << 2,      /* a later byte of that */
    MARK_TARGET = 1 << 3,      /* a branch may land here */
    MARK_POINTED_AT = 1 << 4,
    MARK_FREE = 1 << 5,    /* padding between functions, which never runs */
    MARK_MOVED = 1 << 6,   /* to a stub */
    MARK_IMPORTS = 1 << 7, /* the linker's stubs, which jump to other binaries */
};

/* One entry of the unwind information, or else one symbol. */
struct function {
    uint32_t start, end;
    uint32_t padding_end; /* of the free bytes that follow it, or 0 */
    uint32_t moved_end;   /* of the instructions that are moved to a stub, or 0 */
    uint32_t island;      /* where the short jump at its start leads, or 0 */
    uint32_t body;        /* where in the stubs those instructions are */
    /* The one function whose short jumps to it have found no island, if there is only one. */
    const struct function *short_caller;
    const struct function *last_caller;
    int8_t free_register; /* one that it sets before it reads it, or -1 */

    /* From the binary's tables. */
    bool starts_as_function : 1;
    bool has_handlers : 1;
    bool is_named : 1, is_named_cold : 1;
    bool is_resolver : 1; /* the loader calls it, perhaps before it is counted */

    /* From its code, and others'. */
    bool is_doubtful : 1; /* some of it may be data, or is read as data; so none of it is changed */
    bool is_called : 1, has_tail_calls : 1, has_branches_back : 1, has_several_callers : 1;
    bool is_reached_unseen : 1; /* by a way that cannot be counted */
    bool may_run_early : 1;     /* it is a resolver, or one leads to it */
    bool is_entangled : 1;      /* jumps lead between its middle and what looks like a function */
    bool loops_to_start : 1;
    bool may_run_past_end : 1;
    bool has_pointer_jump : 1, has_pointer_calls : 1, has_unplaced_calls : 1;
    bool has_counted_callers : 1;
    bool is_piece : 1; /* of another function, or something else that is not called */
};

/* A slot that the loader fills with a function's address. */
struct import {
    const char *name;
    uint32_t slot;
    uint32_t counter; /* its COUNTER_TARGET, or NO_INDEX */
};

struct stretch {
    uint32_t start, end;
};

struct code_map {
    struct symbol_table table; /* only its `elf` is set */
    struct decoder *decoder;
    uint32_t start, end;    /* of all code; addresses are as the binary numbers them */
    uint8_t *bytes, *marks; /* from `start` on */
    bool is_fixed;          /* it is not position-independent, so a constant may be an address */
    bool may_patch_itself, is_for_gprof;
    bool lacks_memory;
    uint32_t refusal;                    /* an uncounted_reason, or 0 */
    ARRAY_OF(struct stretch) sections;   /* of code, but for the linker's stubs */
    ARRAY_OF(struct function) functions; /* by address */
    ARRAY_OF(uint32_t) first_in_row;     /* the first function that ends after each row starts */
    ARRAY_OF(struct import) imports;
    struct index_map imports_by_slot;
    ARRAY_OF(uint32_t) sites; /* instructions that may call a function or an import */
    ARRAY_OF(uint32_t) loads; /* and those that load an import's address */
};

enum { CODE_ROW_SIZE = 256, SHORT_JUMP_SIZE = 2 };

#define CODE_MAP_ADD(map, array, ...) ((map)->lacks_memory |= !ARRAY_APPEND(array, __VA_ARGS__))

static inline bool is_code(const struct code_map *map, uint64_t address)
{
    return address - map->start < map->end - map->start;
}

static inline uint8_t *marks_at(const struct code_map *map, uint32_t address)
{
    return &map->marks[address - map->start];
}

static inline const uint8_t *bytes_at(const struct code_map *map, uint32_t address)
{
    return &map->bytes[address - map->start];
}

static inline bool is_marked(const struct code_map *map, uint64_t address, unsigned any_of)
{
    return is_code(map, address) && (*marks_at(map, (uint32_t)address) & any_of);
}

static inline void set_mark(struct code_map *map, uint64_t address, enum mark mark)
{
    if (is_code(map, address))
        *marks_at(map, (uint32_t)address) |= (uint8_t)mark;
}

/* The one that holds the address, or NULL. */
static inline struct function *function_around(const struct code_map *map, uint64_t address)
{
    if (!is_code(map, address))
        return NULL;
    uint32_t at = map->first_in_row.at[(address - map->start) / CODE_ROW_SIZE];
    while (at < map->functions.count && map->functions.at[at].end <= address)
        at++;
    return at < map->functions.count && map->functions.at[at].start <= address
               ? &map->functions.at[at]
               : NULL;
}

static inline struct function *function_starting_at(const struct code_map *map, uint64_t address)
{
    struct function *function = function_around(map, address);
    return function && function->start == address ? function : NULL;
}

static inline struct shape shape_at(const struct code_map *map, uint32_t address)
{
    return decoder_read(map->decoder, bytes_at(map, address), map->end - address);
}

static inline uint32_t number_at(const uint8_t *bytes)
{
    uint32_t number;
    memcpy(&number, bytes, sizeof number);
    return number;
}

static inline uint32_t short_number_at(const uint8_t *byte)
{
    return *byte <= INT8_MAX ? *byte : *byte - 0x100U;
}

/* Of a direct call, jump or branch. */
static inline uint32_t target_of(const struct code_map *map, uint32_t address, struct shape shape)
{
    uint32_t end = address + shape.length;
    const uint8_t *distance = bytes_at(map, end - shape.distance_size);
    uint32_t number = shape.distance_size == 1 ? short_number_at(distance) : number_at(distance);
    return end + number;
}

/* Of an instruction that has a distance from rip. */
static inline uint32_t operand_of(const struct code_map *map, uint32_t address, struct shape shape)
{
    return address + shape.length + number_at(bytes_at(map, address + shape.relative_at));
}

#endif
