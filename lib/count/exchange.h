/*
 * The file that the command shares with every counted process of a run. It begins with the
 * exchange, in which they ask for plans and tell what they have loaded. The rest is a hole, in
 * which each thread gets a block for its counts. So the counts outlive the program.
 */
#ifndef LAPSE_COUNT_EXCHANGE_H
#define LAPSE_COUNT_EXCHANGE_H

#include "os/compiler.h"

#define COUNTER_FILE "liblapse_counter.so"
/* These change with the layouts. */
#define EXCHANGE_MAGIC UINT64_C(0x01746e756f63706c)
#define BLOCK_MAGIC UINT64_C(0x016b636f6c62706c)

enum {
    MESSAGE_SLOTS = 2048,
    BLOCK_ALIGNMENT = 64 << 10,
    /* More are waiting to be read only if the command is gone. */
    MOST_UNREAD_BLOCKS = 32768,
};

/* A slot's state is one of these, plus PHASES times its message's number. */
enum phase { PHASE_FREE, PHASE_WRITING, PHASE_ASKED, PHASE_ANSWERED, PHASE_TOLD, PHASES = 8 };

/*
 * About one binary that a process has loaded. A family is a program from its exec on, with all that
 * it forks. They agree on which counter is which.
 */
struct message {
    uint32_t pid, family;
    int32_t descriptor; /* of the binary, in that process, while it asks */
    struct {
        int32_t descriptor; /* of the plan, in the command; or -1 */
        uint32_t plan;      /* its number */
        uint32_t first_counter;
        uint64_t checksum; /* the descriptor may be another plan's by the time it is opened */
    } answer;
    uint32_t uncounted;   /* an uncounted_reason, or 0 if the plan is applied */
    uint64_t bias, stubs; /* as in an applied_plan */
    uint64_t dynamic;     /* the address of its dynamic section, which follows its code */
    char path[1024];
};

struct exchange {
    uint64_t magic;
    uint64_t size;           /* of the file */
    uint64_t end_of_blocks;  /* so far */
    int32_t log_descriptor;  /* the command's, of the allocation log */
    uint32_t counts_nothing; /* the library is there for that log alone */
    uint32_t counts_system;  /* the system's libraries too */
    uint32_t spares_linked;  /* a program that is linked with lapse is left alone */
    uint32_t is_closed;      /* nobody reads any more */
    uint32_t has_lost_counts;
    uint32_t families, messages, messages_told; /* so far */
    uint32_t unread_blocks;
    uint32_t bell;       /* a futex, which changes with each question */
    uint32_t pulse;      /* keeps changing while the command works on questions */
    uint32_t last_pulse; /* with which a process has waited in vain, so that no other need */
    uint32_t states[MESSAGE_SLOTS]; /* futexes too */
    struct message slots[MESSAGE_SLOTS];
};

enum { FIRST_BLOCK = (sizeof(struct exchange) / BLOCK_ALIGNMENT + 1) * BLOCK_ALIGNMENT };

struct count_block {
    uint64_t magic; /* written last */
    uint64_t size;
    uint32_t pid, tid, family;
    uint32_t row_plus_one; /* for the command: its thread in the profile */
    uint64_t counters[];
};

#endif
