/*
 * The memory that the agent shares with the command. Every process of a run writes records into it.
 *
 * A writer takes any free slot, so it never waits, and one that is stopped or killed holds up
 * nobody else. Records are numbered as they are finished, and the command reads them in that order.
 */
#ifndef LAPSE_AGENT_CHANNEL_H
#define LAPSE_AGENT_CHANNEL_H

#include "os/compiler.h"

#define AGENT_FILE "liblapse_agent.so"
#define CHANNEL_VARIABLE "LAPSE_AGENT"
/* It changes with the layout. */
#define CHANNEL_MAGIC UINT64_C(0x01746e656761706c)

/* Any other state is the id of the thread that is writing there. */
#define SLOT_FREE 0u
#define SLOT_READY UINT32_MAX

enum {
    NEWS_SLOTS = 8192, /* these come first, and hold every kind of record but samples */
    NEWS_SLOT_SIZE = 4096,
    MOST_SAMPLE_SLOTS = 1024,
    SAMPLE_SLOT_SIZE = 512 * 1024,
    SAVED_REGISTERS = 17,
};

enum record_kind {
    RECORD_PROGRAM,     /* the process has called exec */
    RECORD_BEGIN,       /* of a thread, or of a process by fork */
    RECORD_EXIT,        /* the process is ending */
    RECORD_END,         /* of a thread */
    RECORD_MODULE,      /* comes before any sample that needs it */
    RECORD_UNREACHABLE, /* the process is about to run `path`, which cannot take the agent */
    RECORD_EXEC_FAILED, /* so it does not run `path` after all */
    RECORD_GIVEN_UP,    /* the thread is not sampled from here on */
    RECORD_SAMPLE,
};

struct record {
    uint64_t serial;
    uint64_t time_ns;
    uint64_t used_ns; /* by the thread in all, if this may be its last record; or 0 */
    uint32_t kind;
    uint32_t pid, tid, parent_tid;
    char name[16]; /* of the thread */
};

struct news_record {
    struct record head;
    uint64_t bias; /* what the loader added to a module's addresses */
    bool is_first; /* of the modules: those that were told before may be gone */
    char path[1952];
    uint8_t first_bytes[2048]; /* of a module: its headers and its build id */
};

struct sample_slot {
    struct record head;
    uint64_t user_ns, kernel_ns;
    uint64_t registers[SAVED_REGISTERS]; /* as DWARF numbers them */
    uint64_t stack_size;
    uint8_t stack[];
};

enum { MOST_STACK_BYTES = SAMPLE_SLOT_SIZE - sizeof(struct sample_slot) };

struct channel {
    uint64_t magic;
    uint64_t period_ns;
    uint64_t next_serial;
    uint64_t records_lost;
    uint32_t sample_slots;
    uint32_t spares_linked; /* a program that is linked with lapse is not to be sampled */
    uint32_t is_closed;     /* nobody reads any more */
    uint32_t states[NEWS_SLOTS + MOST_SAMPLE_SLOTS];
};

/* For the slot after the last, this is the size of it all. */
static inline size_t channel_slot_offset(uint32_t slot)
{
    size_t news = smaller_of(slot, NEWS_SLOTS);
    return round_up_to(sizeof(struct channel), NEWS_SLOT_SIZE) + news * NEWS_SLOT_SIZE +
           (slot - news) * SAMPLE_SLOT_SIZE;
}

#endif
