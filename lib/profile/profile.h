/*
 * A profile in ordinary memory. It is a table: each thread has a row for each call path, edge and
 * line, and a column for each of its process's measures. A clock's times are still in ticks.
 */
#ifndef LAPSE_PROFILE_PROFILE_H
#define LAPSE_PROFILE_PROFILE_H

#include "profile/arithmetic.h"
#include "profile/history.h"
#include "profile/labels.h"
#include "text/safe_text.h"

/* The fields that tell zones apart come first. */
struct profile_zone {
    uint64_t guest_address; /* of a block */
    uint32_t kind;
    uint32_t name; /* texts are indexes into the profile's; all but this may be NO_INDEX */
    uint32_t file;
    uint32_t full_name;
    uint32_t line;
    uint32_t module; /* with `offset`, as in struct region_code_zone */
    uint32_t offset;
    struct block_facts block;
};

/* The columns of a process that the library recorded. */
enum { COLUMN_TICKS, COLUMN_CALLS, COLUMN_BYTES, RECORDED_COLUMNS };

/* The end of a call path. Its figures are the zone's own there, without those of its callees. */
struct profile_step {
    uint32_t from;   /* an earlier step; step 0 is the root, which has what is outside all zones */
    uint32_t zone;   /* NO_INDEX for the root */
    uint32_t tally;  /* NO_INDEX where single calls are not known */
    uint32_t offset; /* in its region, by which frames name it */
    uint16_t flags;
    bool is_used; /* it, or a step that it leads to, has figures or is open */
};

enum spot_kind {
    SPOT_EDGE,            /* its figures are totals, and the number of calls */
    SPOT_LINE,            /* a line or instruction of the zone */
    SPOT_CALLS_FROM_LINE, /* what was spent in the calls that are made there */
    SPOT_ZONE,            /* the zone's own, of a measure that is KNOWN_IN_PART; it may be 0 */
    SPOT_KINDS
};

/* A place in the code that has figures apart from any call path. */
struct profile_spot {
    uint64_t address; /* as the binary itself numbers it; 0 if unknown */
    uint32_t kind;
    uint32_t zone;
    uint32_t caller; /* of an edge; NO_INDEX is the root */
    uint32_t file;   /* or NO_INDEX */
    uint32_t line;
};

struct profile_bucket {
    uint64_t count;
    uint32_t bucket;
};

struct profile_tally {
    uint64_t min_ticks; /* above max_ticks if no call that took time has finished */
    uint64_t max_ticks;
    uint64_t instant_calls;
    uint64_t unbucketed_calls;
    uint64_t own_ticks; /* of lapse's own cost, which have been taken out of its steps */
    int32_t unfinished_calls;
    uint32_t zone;
    uint32_t max_reentries;
    uint32_t first_bucket;
    uint32_t bucket_count;
};

struct profile_open_zone {
    uint64_t open_ticks;
    uint32_t step;
    uint32_t label;   /* in its thread's store */
    bool is_in_calls; /* it was entered since the start and the last clear */
};

/* Calls in the order of their ends. Steps are indexes, and times count from the last clear. */
struct profile_timeline {
    ARRAY_OF(struct span) spans;
    ARRAY_OF(uint32_t) labels_of_spans; /* it may end early, where no more have one */
    label_store labels;
    uint32_t thread;   /* among its process's */
    bool is_slow_call; /* which is the last span; otherwise these are the thread's latest */
    bool is_cut;       /* its earliest calls are missing */
};

struct profile_message {
    uint64_t ticks; /* as on a timeline */
    uint32_t label; /* in its thread's store */
};

struct profile_thread {
    uint32_t process;
    uint32_t tid;
    uint32_t thread_count;
    uint32_t name;
    bool has_ended; /* or is suspended */
    bool is_fiber;
    uint16_t leaves_out;     /* as in struct region_thread */
    uint64_t left_out_ticks; /* what that took; it is in none of the steps */
    uint64_t end_ticks;      /* where on the timeline its open zones end */
    uint32_t width; /* how many figures a row has: one for each of the process's measures */
    ARRAY_OF(struct profile_step) steps;
    ARRAY_OF(struct profile_spot) spots;
    ARRAY_OF(uint64_t) step_table, spot_table;
    ARRAY_OF(struct profile_tally) tallies;
    ARRAY_OF(struct profile_bucket) buckets;
    ARRAY_OF(struct profile_open_zone) open;   /* outermost first */
    ARRAY_OF(struct profile_message) messages; /* the latest, oldest first */
    label_store labels;
};

struct profile_warning {
    uint64_t count;
    uint32_t code;
    uint32_t zone; /* or NO_INDEX */
    uint32_t file; /* or NO_INDEX */
    uint32_t line;
    uint32_t offset; /* of its record, or 0 if it belongs to no thread */
};

struct profile_counter {
    struct counter_values values;
    uint32_t name;
    uint32_t offset;
};

/* The values that a counter took in a stretch of time, which ends at `ticks`. */
struct counter_change {
    uint64_t ticks;
    struct counter_values values;
    uint32_t counter; /* among its process's */
    uint32_t order;   /* of those that have one time */
};

enum lock_role { LOCK_WHOLE, LOCK_WAITER, LOCK_HOLDER, LOCK_DEADLOCKED, LOCK_ROLES };
enum { CALLERS_NAMED = 4 };

/* A function and its callers. The rest are NO_INDEX. */
struct call_site {
    uint32_t zones[CALLERS_NAMED];
};

/* One finding about a lock: all the waits for it, a waiter's or holder's part, or a deadlock. */
struct profile_lock {
    uint64_t address; /* 0 if a deadlocked thread waits for another to end */
    uint64_t ns;
    uint32_t name; /* of its variable, or NO_INDEX */
    uint32_t role;
    uint32_t tid, holder_tid; /* in a deadlock */
    struct call_site site;
};

/* The frames of one name. The three figures are of all of them, those no longer kept too. */
struct profile_frame_set {
    struct history history;
    uint64_t count, total_ticks, longest_ticks;
    uint32_t name;
};

enum { MOST_SAMPLE_COUNTS = 12 };

struct profile_process {
    struct region_facts facts; /* start_wall_ns is that of the last clear, if there was one */
    char engine[16];           /* what measured it; only ever to be shown */
    ARRAY_OF(struct measure) measures;
    uint32_t usual_column; /* of the measure that is shown unless another is asked for */
    bool usually_shows_inlined;
    uint64_t samples; /* 0 if it was not sampled */
    /* In the place of that, where each measure has samples of its own: one more than their number.
     */
    uint64_t samples_by_column[MOST_SAMPLE_COUNTS];
    struct text unread_measures; /* names of more in its file, each after a space; or zero */
    struct region_ticker ticker;
    struct launch launch;
    uint64_t elapsed_ticks;
    /* The part of it with recording on, in ns if the unit is no time. Only a live region has it. */
    uint64_t recorded_ticks;
    /* While it runs, its id as the reader sees it, which differs in a container; otherwise 0. */
    uint32_t pid_here;
    uint32_t command;
    uint32_t state;
    uint32_t end_signal;
    uint32_t exit_code;
    bool has_exit_code; /* only `lapse run` can know it */
    bool has_saved_itself;
    uint32_t rate_spread_ppm;
    bool is_paused;
    bool has_timeline; /* it was on at the end, so the open zones belong to it */
    uint32_t first_thread;
    uint32_t thread_count;
    ARRAY_OF(struct profile_warning) warnings;
    ARRAY_OF(struct profile_lock) locks; /* each lock's findings lie together, the whole first */
    /* Its tracks: what it did over time. */
    ARRAY_OF(struct profile_counter) counters;
    ARRAY_OF(struct counter_change) counter_changes; /* in the order of time */
    ARRAY_OF(struct profile_timeline) timelines;
    struct timeline_gaps timeline_gaps;
    struct history history;
    ARRAY_OF(struct profile_frame_set) frame_sets;
};

enum binary_fault { BINARY_MISSING, BINARY_CHANGED, BINARY_STRIPPED, BINARY_ZSTD };

/* A module whose functions could not be named, or given their lines. */
struct faulty_binary {
    uint32_t module;
    enum binary_fault fault;
};

enum { PROFILE_MOST_PROCESSES = 250000, PROFILE_MOST_THREADS = 1000000 };

/* Zero is an empty profile. */
struct profile {
    ARRAY_OF(struct profile_process) processes;
    ARRAY_OF(struct profile_thread) threads;
    ARRAY_OF(struct profile_zone) zones;
    ARRAY_OF(struct text) texts;
    ARRAY_OF(struct faulty_binary) faulty_binaries;
    struct index_map zones_by_code; /* by module and offset, so that each is named once */
    struct index_map zones_by_identity;
    struct index_map texts_by_hash;
    /* What views show. */
    char event[MEASURE_NAME_SIZE]; /* a measure's name; empty for the usual one */
    const char *frame_set; /* the name of the frames in each `history`; NULL for LAPSE_FRAME's */
    bool shows_inlined;    /* inlined functions are zones of their own */
    bool is_corrected;     /* lapse's own cost has been taken out */
};

/* These two give equal things one index. They return NO_INDEX if there is no memory. */
INTERNAL uint32_t profile_add_text(struct profile *profile, const char *bytes, size_t length);
INTERNAL uint32_t profile_add_zone(struct profile *profile, struct profile_zone zone);
/* These two add a row and return its figures, which are zero; or NULL if there is no memory. */
INTERNAL uint64_t *profile_add_step(struct profile_thread *thread, struct profile_step step);
INTERNAL uint64_t *profile_add_spot(struct profile_thread *thread, struct profile_spot spot);
/* Of all its steps, and the root. */
INTERNAL uint64_t profile_thread_sum(const struct profile_thread *thread, uint32_t column);
INTERNAL void profile_free_thread(struct profile_thread *thread);
INTERNAL void profile_free_process(struct profile_process *process);
/* Forgets all but the first `count` processes. Zones and texts keep their indexes. */
INTERNAL void profile_keep_processes(struct profile *profile, uint32_t count);
/* The opposite. At least one process must remain. */
INTERNAL void profile_drop_first_processes(struct profile *profile, uint32_t count);
INTERNAL void profile_free(struct profile *profile);
INTERNAL void profile_free_timeline(struct profile_timeline *timeline);
INTERNAL void profile_drop_timelines(struct profile_process *process);
INTERNAL void profile_mark_used_steps(struct profile_thread *thread);
/* Shows the frames of that name in the place of the others. Returns whether any process has them.
 */
INTERNAL bool profile_choose_frames(struct profile *profile, const char *name);
/* The process that has had the most frames. There must be a process. */
INTERNAL uint32_t profile_process_with_frames(const struct profile *profile);

/* The unit of elapsed time and of tracks. It is empty for time. */
INTERNAL const char *profile_clock_unit(const struct profile *profile);
INTERNAL uint64_t profile_ticks_to_ns(const struct profile_process *process, uint64_t ticks);
/* From the first process's start to the last one's end. */
INTERNAL uint64_t profile_elapsed_ns(const struct profile *profile);
/* The earliest `start_wall_ns`. It goes through every process. */
INTERNAL uint64_t profile_first_start(const struct profile *profile);

/* NULL if that span has none. */
static inline const struct profile_label *timeline_label(const struct profile_timeline *timeline,
                                                         uint32_t span)
{
    return span < timeline->labels_of_spans.count
               ? label_in(&timeline->labels, timeline->labels_of_spans.at[span])
               : NULL;
}

static inline struct text profile_zone_name(const struct profile *profile, uint32_t zone)
{
    return profile->texts.at[profile->zones.at[zone].name];
}

static inline struct text profile_zone_full_name(const struct profile *profile, uint32_t zone)
{
    const struct profile_zone *named = &profile->zones.at[zone];
    return profile->texts.at[named->full_name == NO_INDEX ? named->name : named->full_name];
}

/* By the library, in the program itself. */
static inline bool process_is_recorded(const struct profile_process *process)
{
    return process->facts.clock != CLOCK_KIND_NONE;
}

/* It left no profile, and `lapse run` noted only its time and its end. */
static inline bool process_is_bare(const struct region_facts *facts)
{
    return facts->clock != CLOCK_KIND_NONE && facts->memory_limit == 0;
}

static inline const char *process_clock_name(const struct profile_process *process)
{
    return process_is_recorded(process) ? clock_kind_name(process->facts.clock) : process->engine;
}

/* A figure of its tables in its measure's unit. */
static inline uint64_t process_figure(const struct profile_process *process, uint32_t column,
                                      uint64_t figure)
{
    return column == COLUMN_TICKS ? profile_ticks_to_ns(process, figure) : figure;
}

static inline uint64_t *step_figures(const struct profile_thread *thread, uint32_t step)
{
    return &thread->step_table.at[(size_t)step * thread->width];
}

static inline uint64_t *spot_figures(const struct profile_thread *thread, uint32_t spot)
{
    return &thread->spot_table.at[(size_t)spot * thread->width];
}

static inline uint32_t profile_zone_of_step(const struct profile_thread *thread, uint32_t step)
{
    return thread->steps.at[step].zone;
}

#endif
