/* What a thread records with. This is only data, and only that thread writes to it. */
#ifndef LAPSE_RECORD_STATE_RECORDER_H
#define LAPSE_RECORD_STATE_RECORDER_H

#include "record/state/anchor.h"

/* A thread's part of the region: what readers see, then what only the library needs. */
struct thread_record {
    struct region_thread shared;
    struct region_open_zone *stack;      /* the root's entry */
    struct region_open_zone *stack_last; /* the last that fits */
    uint32_t *table;                     /* offsets of steps, by the hash of their identity */
    uint32_t table_mask;
    uint32_t table_used;
    region_u64 no_count; /* what shared.pending_count names while no call is pending */

    struct ring *timeline; /* NULL until it has kept a call */
    struct region_span *next_span;
    struct region_span *end_of_spans; /* in the block that is being filled */
    region_u64 notable_ticks; /* a call this long may be a slow one, or too long for one span */
    struct ring *slow_calls;  /* a list */
    struct ring *messages;
    struct ring *counter_values;

    struct region_chunk chunk;
    struct region_chunk reentrant_chunk;
    uint32_t root_step;
    uint32_t overflow_step;
    uint32_t marked_path;
    uint32_t warning_count;
    uint32_t first_active; /* of the steps that frames look at */
    uint32_t endings;      /* how often a thread has left it */
    /* Its `calls` are the endings at the last frame. Until they differ, an ended thread adds none.
     */
    struct framed_figures framed;
    bool is_pool; /* its name is not one thread's, so a thread that takes another name leaves it */
};

/* What lasts for one event on the general path. */
struct event_state {
    int host_errno;
    bool in_host_call;    /* signals are held off, so a zone comes from code that we called */
    bool is_calling_back; /* zones in the host's sink or clock are not recorded */
    uint64_t first_tick;  /* with the `tick` clock, when a hook began; otherwise 0 */
    uint64_t exit_ticks;  /* of an exit that the hot path has timed but could not count, or 0 */
};

/* The thread or fiber whose zones are on the stack. */
struct stack_owner {
    struct thread_record *ended_thread; /* taken up again if a late destructor opens a zone */
    struct saved_stack *saved_stack;    /* to open again on the next thread record */
    uint32_t generation;                /* of the region that its record is in */
    bool is_named;
    char name[REGION_THREAD_NAME_SIZE];
};

enum fiber_state { FIBER_SUSPENDED, FIBER_RUNNING, FIBER_RUNNING_DESTROYED };

/* While a fiber or a thread's own stack is suspended, this holds its part of the recorder. */
struct lapse_fiber {
    struct stack_owner owner;
    struct thread_record *thread;
    uint64_t rate_due_ticks;
    uint32_t state;
    bool keeps_record; /* while it is suspended */
};

/* What a thread has learned of entries and exits that do not pair up. */
struct unpaired_events {
    bool misses_calls;      /* so a return without its call is no surprise */
    bool jumps_past_begins; /* so its ends need the general path */
    /* The last end that closed more than one begun zone, in case no jump was the cause. */
    struct passed_zones {
        uintptr_t function;
        struct name *innermost_place;
        uint32_t count;
        uint32_t depth; /* of the stack after it */
    } passed;
};

enum recorder_state { RECORDER_IN_USE, RECORDER_ENDED, RECORDER_CHANGING_HANDS };

/* The thread that a recorder serves. Other threads read this, to find out if it has died. */
struct recorder_thread {
    struct recorder *next;
    uint32_t state;
    uint32_t pid;
    uint32_t tid;
    uintptr_t self;
    os_exit_mark exit_mark;
};

/* How the hot path gets the time. */
enum hot_clock {
    HOT_CLOCK_NONE,
    HOT_CLOCK_OFF,
    HOT_CLOCK_TICK,
    HOT_CLOCK_COUNTER,
    HOT_CLOCK_CYCLES
};

#define NEVER_HOT UINT64_MAX
/* In `busy_at`: the event may call into libc, and so into the host's versions of its functions. */
#define BUSY_CALLS_OUT ((uintptr_t)1)

struct recorder {
    /* The hot path needs only this first cache line. */
    uint64_t hot_while; /* it may run for as long as the watched word has this value */
    uintptr_t busy_at;  /* the stack pointer of the event in progress, or 0 */
    const struct unforked *unforked;
    char *base; /* of the region */
    struct thread_record *thread;
    uint64_t lag_ticks;      /* the clock's time less the thread's */
    uint64_t rate_due_ticks; /* when to compare the clock with the OS's again */
    uint8_t hot_clock;
    bool keeps_calls; /* the timeline is on */

    struct {
        uintptr_t caller;         /* where it returns to in the end */
        uintptr_t return_address; /* the same, or a stub that leads there */
    } tail_call;                  /* the last one */
    struct anchor *anchor;
    struct control control; /* as last acted on */
    struct event_state event;
    struct stack_owner owner;
    struct unpaired_events unpaired;
    struct {
        struct cycles reader;
        uint32_t generation; /* of the process that opened it */
        uint32_t framed_control_word;
        uint64_t framed; /* at the last change of control, before which no frame begins */
    } cycles;
    struct {
        struct region_copy region_copy; /* for the child, if the fork interrupts an event */
        bool is_in_region_copy;
        bool is_under_way;
        bool was_recording;
    } fork;
    struct {
        struct lapse_fiber *running;   /* NULL for the thread's own stack */
        struct lapse_fiber *announced; /* the same, unless a switch could not be followed */
        struct lapse_fiber own_stack;
    } fibers;
    struct {
        uint32_t running[8]; /* each is 1 while a child shares this recorder */
        bool has_unwatched;
    } clones;
    struct {
        uint32_t count;
        uint64_t rate_due_ticks; /* as it was at the last */
    } name_checks;               /* times that the OS was asked for the thread's name */
    uint32_t start_waits;
    struct recorder_thread os_thread; /* last, as it outlasts a change of hands */
};

/* Never NULL: until a thread has its own, it is one of the two below, which are always busy. */
INTERNAL __thread struct recorder *this_recorder;
INTERNAL struct recorder no_recorder, recorder_on_its_way;

/* Points the recorder at a thread record of the current region. */
INTERNAL void recorder_bind(struct recorder *recorder, struct thread_record *thread);

/* Between these two the library may call the host's versions of libc's functions, and no others. */
struct host_call {
    struct os_held_signals held;
    bool is_nested;
};
INTERNAL void host_call_start(struct recorder *recorder, struct host_call *call);
INTERNAL void host_call_finish(struct recorder *recorder, const struct host_call *call);

static inline bool recorder_is_busy(const struct recorder *recorder)
{
    return recorder->busy_at != 0;
}

/* Until an event on the general path allows it again. */
static inline void recorder_forbid_hot_path(struct recorder *recorder)
{
    recorder->hot_while = NEVER_HOT;
    recorder->hot_clock = HOT_CLOCK_NONE;
}

static inline bool recorder_is_bound(const struct recorder *recorder)
{
    return recorder->thread &&
           recorder->owner.generation == load_relaxed(&recorder->unforked->generation);
}

/* It changes when events must take the general path. It is the control word, or else the tick. */
static ALWAYS_INLINE uint64_t watched_word(const struct recorder *recorder)
{
    const struct unforked *unforked = recorder->unforked;
    return load_acquire((const region_u64 *)((uintptr_t)unforked +
                                             (uintptr_t)load_relaxed(&unforked->watch_distance)));
}

static inline uint32_t current_control_word(const struct recorder *recorder)
{
    return control_word_of(recorder->anchor->region.shared.memory);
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

static inline struct name *name_of_step(const struct recorder *recorder,
                                        const struct region_step *step)
{
    return (struct name *)(uintptr_t)tally_of(recorder, step)->name;
}

static inline uint32_t offset_in_region(const struct recorder *recorder, const void *record)
{
    return (uint32_t)((const char *)record - recorder->base);
}

#endif
