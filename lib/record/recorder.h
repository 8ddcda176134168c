/* A thread's handle on the profile. Only that thread writes to its part of the region. */
#ifndef LAPSE_RECORD_RECORDER_H
#define LAPSE_RECORD_RECORDER_H

#include "record/history.h"
#include "region/control.h"

/* A thread's part of the region: what readers see, then what only its writer needs. */
struct thread_record {
    struct region_thread shared;
    region_u64 no_count; /* what shared.pending_count names while no call is pending */
    struct region_chunk chunk;
    uint32_t stack;      /* the root's entry */
    uint32_t stack_last; /* the last entry that fits */
    uint32_t table;      /* chains of steps, by the hash of their identity */
    uint32_t table_size;
    uint32_t step_count;
    uint32_t overflow_step;
    /* Steps under (overflow) stay out of the readers' list, in front of it, until one is used. */
    uint32_t newest_step;
    uint32_t oldest_hidden_step;
    bool has_overflowed;
    bool is_pool; /* its name is not one thread's, so a thread that takes another name leaves it */
    uint32_t marked_path;
    uint32_t warning_count;
    struct region_chunk reentrant_chunk;
    uint32_t endings;        /* how often a thread has left it */
    uint32_t framed_endings; /* while the two are equal, an ended thread adds nothing to a frame */
    uint32_t timeline;       /* a struct ring, or 0 */
    uint32_t next_span;
    uint32_t end_of_spans; /* in the block that is being filled */
    uint32_t slow_calls;   /* the first struct ring of a list, or 0 */
};

/* A recorder's pass is the watched word plus one of these, and holds until that word changes. */
#define PACE_TICK UINT64_C(0)
#define PACE_CYCLES (UINT64_C(1) << 60)
#define PACE_COUNTER (UINT64_C(1) << 61)
#define PACE_OFF (UINT64_C(2) << 61)
#define PACE_TIMELINE (UINT64_C(3) << 61) /* as PACE_COUNTER, and each call is kept */
/* Passes that never hold. During an event it is the stack pointer inverted: PASS_BUSY or more. */
#define PASS_NONE (UINT64_C(4) << 61)
#define PASS_BUSY (UINT64_C(7) << 61)

enum recorder_state { RECORDER_IN_USE, RECORDER_ENDED, RECORDER_CHANGING_HANDS };

enum fiber_state { FIBER_SUSPENDED, FIBER_RUNNING, FIBER_RUNNING_DESTROYED };

/* While a fiber or a thread's own stack is suspended, this holds its part of the recorder. */
struct lapse_fiber {
    struct thread_record *thread;
    struct thread_record *ended_thread;
    struct saved_stack *saved_stack;
    uint64_t next_sample_ticks;
    uint32_t generation;
    uint32_t state;
    bool keeps_record; /* while it is suspended */
    bool is_named;
    char name[REGION_THREAD_NAME_SIZE];
};

/* The last end that closed more than one begun zone, in case no jump was the cause; see ends.h. */
struct passed_zones {
    uintptr_t function;
    struct name *innermost_place;
    uint32_t count;
    uint32_t depth; /* of the stack after it */
};

struct recorder {
    uint64_t pass;
    const struct unforked *unforked;
    char *base;
    struct thread_record *thread;
    const uint32_t *table;
    uint32_t table_mask;
    uint32_t stack_last;
    uint64_t lag_ticks; /* the clock's time less the thread's */
    uint64_t next_sample_ticks;
    uintptr_t jump_caller;  /* where the last tail call returns to in the end */
    uintptr_t jump_return;  /* its return address: the same, or a stub that leads there */
    uint64_t notable_ticks; /* a call this long may be a slow one, or too long for one record */
    uint64_t return_ticks;  /* of a return that the hot path has timed but could not count, or 0 */
    uint64_t first_tick_of_hook; /* during a hook's event with the `tick` clock; otherwise 0 */

    struct cycles cycles;
    uint32_t cycles_generation; /* of the process that opened them; `generation` is the fiber's */
    uint32_t framed_control_word;
    uint64_t framed_cycles; /* at the last frame that it ended, or since then, change of control */

    struct anchor *anchor;
    struct control control; /* as last acted on */
    uint32_t generation;    /* of the region that `thread` is in */
    uint32_t start_waits;
    int host_errno;
    bool in_host_call; /* busy, with signals held off: a zone now comes from code that we called */
    struct thread_record *ended_thread; /* taken up again if a late destructor opens a zone */
    struct saved_stack *saved_stack;    /* to open again on the next thread record */
    bool is_calling_back;               /* zones in the host's sink or clock are not recorded */
    struct region_copy region_copy;     /* for the child, if a fork interrupts an event */
    bool is_in_region_copy;
    bool is_forking;
    bool was_recording; /* when it forked */
    bool is_named;
    char name[REGION_THREAD_NAME_SIZE];
    bool misses_calls;                   /* so a return without its call is no surprise */
    bool jumps_past_begins;              /* so its ends need the general path */
    struct lapse_fiber *fiber;           /* whose part is in use; NULL for the thread's own */
    struct lapse_fiber *announced_fiber; /* the same, unless a switch could not be followed */
    struct lapse_fiber own_stack;
    uint32_t clones[8]; /* each is 1 while a child shares this recorder; see clones.h */
    bool has_unwatched_clone;
    struct passed_zones passed;
    uint32_t name_checks;      /* how often the OS was asked for the thread's name */
    uint64_t name_check_ticks; /* next_sample_ticks at the last of those */

    struct recorder *next;
    uint32_t state;
    uint32_t pid;
    uint32_t tid;
    uintptr_t self;
    os_exit_mark exit_mark;
};

struct zone_origin {
    struct lapse_site *site;
    const struct module *module;
    uint32_t offset;
};

/* Never NULL: until a thread has its own, it is one that is always busy. */
INTERNAL __thread struct recorder *this_recorder;

/* Call it when this copy of the library is loaded. */
INTERNAL void recorder_note_anchor(struct anchor *anchor);
/* Finds or makes the thread's recorder, and does not start the profile. May return NULL. */
INTERNAL struct recorder *recorder_attach(void);
/*
 * Makes the recorder ready for one event and marks it busy, starting the profile if need be.
 * Returns NULL if the event must be dropped, which is counted if it opens a zone.
 */
INTERNAL struct recorder *recorder_claim(uintptr_t stack_pointer, bool opens_zone);
/* The same for a zone of a site, or of the function at an offset in a module. Either names a drop.
 */
INTERNAL struct recorder *recorder_claim_for(uintptr_t stack_pointer,
                                             const struct zone_origin *origin);
INTERNAL void recorder_release(struct recorder *recorder);
/* Points the recorder at a thread record of the current region. */
INTERNAL void recorder_bind(struct recorder *recorder, struct thread_record *thread);

static ALWAYS_INLINE uint64_t busy_pass(uintptr_t stack_pointer)
{
    return ~(uint64_t)stack_pointer;
}

/* Marks an event that may call into libc, and so into the host's own versions of its functions. */
#define PASS_CALLS_OUT UINT64_C(1)

static inline bool recorder_is_busy(const struct recorder *recorder)
{
    return recorder->pass >= PASS_BUSY;
}

/* The word that changes when events must take the general path: the control word, or the tick. */
static ALWAYS_INLINE uint64_t watched_word(const struct recorder *recorder)
{
    const struct unforked *unforked = recorder->unforked;
    return load_acquire((const region_u64 *)((uintptr_t)unforked +
                                             (uintptr_t)load_relaxed(&unforked->watch_distance)));
}

static ALWAYS_INLINE bool holds_for(const struct recorder *recorder, uint64_t watched,
                                    uint64_t pace)
{
    return recorder->pass == watched + pace;
}

static inline uint32_t current_control_word(const struct recorder *recorder)
{
    return control_word_of(recorder->anchor->region.shared.memory);
}

static inline bool recorder_is_bound(const struct recorder *recorder)
{
    return recorder->thread &&
           recorder->generation == load_relaxed(&recorder->unforked->generation);
}

static inline uint32_t recorder_allocate(struct recorder *recorder, uint64_t size, enum room room)
{
    return allocate_before_history(recorder->anchor, &recorder->thread->chunk, size, room);
}

static ALWAYS_INLINE struct region_step *step_at(const struct recorder *recorder, uint32_t offset)
{
    return REGION_AT(region_step, recorder->base, offset);
}

static ALWAYS_INLINE struct region_tally *tally_of(const struct recorder *recorder,
                                                   const struct region_step *step)
{
    return REGION_AT(region_tally, recorder->base, step->tally);
}

static ALWAYS_INLINE struct region_open_zone *innermost_zone(const struct recorder *recorder)
{
    return REGION_AT(region_open_zone, recorder->base, recorder->thread->shared.top);
}

#endif
