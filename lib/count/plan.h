/*
 * How to change one binary so that its calls are counted. The command makes a plan, and the counter
 * applies it in the program. Addresses are as the binary itself numbers them.
 */
#ifndef LAPSE_COUNT_PLAN_H
#define LAPSE_COUNT_PLAN_H

#include "os/compiler.h"

struct plan_list {
    uint32_t offset, count; /* from the plan's start, and in items */
};

enum plan_part {
    PLAN_SEGMENTS,  /* struct segment: those that hold code */
    PLAN_ORIGINS,   /* struct origin, by `at` */
    PLAN_ISLANDS,   /* uint32_t, in order: jumps to stubs that were put between functions */
    PLAN_FUNCTIONS, /* struct planned_function, by address */
    PLAN_COUNTERS,  /* struct planned_counter, one for each word of a thread's counts */
    PLAN_NAMES,     /* of imports, each ending in NUL */
    /* From here on, they are needed only to apply it. */
    PLAN_STUBS,   /* code, which begins with room for the address of counters_take_entry */
    PLAN_LINKS,   /* uint32_t: where the stubs depend on the process */
    PLAN_PATCHES, /* struct patch */
    PLAN_PARTS
};

struct plan {
    uint64_t checksum; /* of all that follows */
    uint32_t size;
    uint32_t refusal;    /* an uncounted_reason if the binary is to be left alone, or 0 */
    uint32_t start, end; /* of all that is loaded, which the stubs must be near */
    struct plan_list parts[PLAN_PARTS];
};

/* A link is an offset into the stubs, times LINK_KINDS, plus what is to be added there. */
enum link_kind {
    LINK_DISTANCE, /* from the stubs to the binary's address 0 */
    LINK_COUNTER,  /* from a thread's first counter to this binary's */
    LINK_THREAD,   /* from the thread pointer to the variable that leads to its counters */
    LINK_ADDRESS,  /* the binary's address 0, in 8 bytes */
    LINK_KINDS
};

enum { JUMP_SIZE = 5, LONGEST_PATCH = 6 };

struct patch {
    uint32_t address;
    uint16_t size;
    uint16_t leads_to_stub; /* its last four bytes lack the distance from address 0 to the stubs */
    uint8_t before[LONGEST_PATCH], after[LONGEST_PATCH];
};

struct segment {
    uint32_t start, end;
    uint32_t file_offset;
    uint32_t protection;
};

/* Says, for unwinding, what the stubs do from offset `at` up to the next origin's. */
struct origin {
    uint32_t at;
    /* Of the instruction that was moved there. 0 is code that counts, and that finds the stack as
     * a function does at its start. */
    uint32_t address;
};

struct planned_function {
    uint32_t start, end;
    uint8_t uncounted;       /* an uncounted_reason, or 0 if every call of it is counted */
    bool is_piece;           /* it only serves another function, and has no calls of its own */
    bool has_pointer_calls;  /* which may go to any function whose start has a counter */
    bool has_unplaced_calls; /* direct ones, which no edge counts */
};

enum counter_kind {
    COUNTER_START,  /* calls that came to the function's start; `caller` means nothing */
    COUNTER_EDGE,   /* direct calls, which go past that counter */
    COUNTER_BEFORE, /* direct calls, which the start's counter then counts again */
    COUNTER_IMPORT, /* calls through a slot of the loader's; `callee` is its COUNTER_TARGET */
    COUNTER_IMPORT_IN_PART, /* the same, but the caller may also call it through a register */
    COUNTER_TARGET          /* no count, but what the slot held; `callee` is its name */
};

struct planned_counter {
    uint32_t kind;
    uint32_t caller, callee; /* indexes of functions */
};

static inline const void *plan_part(const struct plan *plan, enum plan_part part)
{
    return (const char *)plan + plan->parts[part].offset;
}

/* How many of the items, which begin with a sorted uint32_t, are at or before `value`. */
static inline uint32_t plan_count_up_to(const struct plan *plan, enum plan_part part,
                                        size_t item_size, uint64_t value)
{
    const char *items = plan_part(plan, part);
    uint32_t low = 0;
    for (uint32_t high = plan->parts[part].count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (*(const uint32_t *)(items + middle * item_size) <= value)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* A plan as it lies in one process. */
struct applied_plan {
    const struct plan *plan;
    uint64_t bias; /* what the loader added to the binary's addresses */
    uint64_t stubs;
};

/*
 * Returns false if the plan has put no code at the address. Otherwise `*original` is where that
 * instruction was moved from, or 0 if it is lapse's own.
 */
static inline bool plan_find_origin(struct applied_plan applied, uint64_t address,
                                    uint64_t *original)
{
    const struct plan *plan = applied.plan;
    if (address - applied.stubs < plan->parts[PLAN_STUBS].count) {
        const struct origin *origins = plan_part(plan, PLAN_ORIGINS);
        uint32_t count =
            plan_count_up_to(plan, PLAN_ORIGINS, sizeof *origins, address - applied.stubs);
        uint32_t moved_from = count > 0 ? origins[count - 1].address : 0;
        *original = moved_from ? applied.bias + moved_from : 0;
        return true;
    }
    const uint32_t *islands = plan_part(plan, PLAN_ISLANDS);
    uint64_t own = address - applied.bias;
    uint32_t count =
        own < plan->end ? plan_count_up_to(plan, PLAN_ISLANDS, sizeof *islands, own) : 0;
    if (count == 0 || islands[count - 1] != own)
        return false;
    *original = 0;
    return true;
}

#endif
