/*
 * The file in which every process of a run with --memory tells the command of its blocks. Each
 * thread counts all that it allocates in an account. A sample of the blocks goes into one ring.
 */
#ifndef LAPSE_MEMORY_LOG_H
#define LAPSE_MEMORY_LOG_H

#include "os/compiler.h"

#define MEMORY_FILE "liblapse_memory.so"

/* A block with this weight or more is always taken. One with less has a chance of 1 - e^-ratio. */
#define CERTAIN_WEIGHT (UINT64_C(1) << 32)

enum {
    RING_WORDS = 1 << 21,
    MOST_ENTRY_WORDS = 1 << 17,
    ACCOUNTS = 1 << 16,
    STEP_RULES = 1 << 16,
    POOL_NAME_WORDS = 8
};

enum entry_kind {
    ENTRY_UNFINISHED,
    ENTRY_THREAD,     /* it has opened its account */
    ENTRY_OWN_MALLOC, /* the same, in a program whose malloc cannot be wrapped */
    ENTRY_WITH_CALLS, /* a block, and the address in each open call, the innermost first */
    ENTRY_WITH_STACK, /* a block, its entry_registers, and the stack's bytes */
    ENTRY_FREED,
    ENTRY_POOL_FREED,   /* every block of the pool that the address is in */
    ENTRY_FREED_IN_VAIN /* the thread's last block to be freed is still there, as realloc failed */
};

/* The first word of an entry tells where it lies, so that no older word can pass for one. */
static inline uint64_t entry_head(uint64_t position, uint64_t words, enum entry_kind kind)
{
    return (~position * UINT64_C(0x9e3779b97f4a7c15)) << 24 | words << 4 | kind;
}

static inline uint64_t entry_words(uint64_t head)
{
    return (head & 0xffffff) >> 4;
}

/* The bits of an entry's address from here up tell its pool. They are 0 for the heap. */
enum { POOL_SHIFT = 48 };

struct log_entry {
    uint64_t head;
    uint64_t time_ns;
    uint32_t account;
    uint32_t pool_words; /* so many words, which come before the rest, hold a pool's name */
    uint64_t address;
    /* Only a new block has these. */
    uint64_t size, weight;
    uint64_t ticks; /* of the CPU's counter, by which zones are timed */
    uint64_t rest[];
};

enum { SHORT_ENTRY_WORDS = 4, LONG_ENTRY_WORDS = 7 };

struct entry_registers {
    uint64_t instruction, stack, frame, others[5]; /* rbx, and r12 to r15 */
    uint64_t stack_size;
    uint64_t layout; /* under which the rules for this stack are looked up */
};

struct allocation_account {
    _Alignas(64) uint64_t count, bytes;
    uint64_t claim; /* one more than the position in the ring that it last tried to take */
    uint32_t is_taken;
    uint32_t pid, tid;
    uint32_t image; /* a number for each process, and for each program that it goes on to run */
};

/*
 * How to get from a function to its caller, at one address. The command learns it from a stack's
 * bytes, so that the process need not copy them again.
 */
union step_rule {
    struct {
        int32_t base_offset;    /* from the register to the caller's stack pointer */
        int16_t frame_saved_at; /* from that, or 0 if the frame pointer is as it was */
        uint16_t kind;
    };
    uint64_t word;
};

enum { STEP_FROM_STACK_POINTER = 1, STEP_FROM_FRAME_POINTER, STEP_NOWHERE };

/* A reader that sees half of a change finds no rule. */
struct step_slot {
    uint64_t rule, key_xor_rule;
};

/* A layout is a number for an image's code as it lies until some of it is unloaded. */
static inline uint64_t step_key(uint32_t layout, uint64_t address)
{
    return (address ^ (uint64_t)layout << 47) * UINT64_C(0x9e3779b97f4a7c15) + (layout >> 17);
}

static inline size_t step_place(uint64_t key)
{
    return (key >> 40) % STEP_RULES;
}

struct allocation_log {
    uint32_t takes_all;
    uint32_t images, accounts_taken; /* so far */
    uint64_t lost;                   /* entries */
    uint64_t count, bytes;           /* of the run, as of each thread's last sample */
    _Alignas(64) uint64_t written;   /* words so far, finished or not */
    _Alignas(64) uint64_t read;
    uint32_t is_awaited; /* a futex: a writer waits for room */
    struct allocation_account accounts[ACCOUNTS];
    struct step_slot steps[STEP_RULES];
    uint64_t ring[RING_WORDS + MOST_ENTRY_WORDS]; /* an entry may hang over the end */
};

#endif
