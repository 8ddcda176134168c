/* A profile in ordinary memory: what was read from one or more regions. Times are still in ticks.
 */
#ifndef LAPSE_PROFILE_PROFILE_H
#define LAPSE_PROFILE_PROFILE_H

#include "profile/history.h"
#include "region/span_codec.h"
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

struct profile_step {
    uint64_t self_ticks;
    uint64_t calls;
    uint64_t bytes;
    uint32_t from;   /* an earlier step; step 0 is the root */
    uint32_t tally;  /* NO_INDEX for the root */
    uint32_t offset; /* in its region, by which frames name it */
    uint16_t flags;
    bool is_used; /* it, or a step that it leads to, has figures or is open */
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
    bool is_in_calls; /* it was entered since the start and the last clear */
};

/* Calls in the order of their ends. Steps are indexes, and times count from the last clear. */
struct profile_timeline {
    ARRAY_OF(struct span) spans;
    uint32_t thread;   /* among its process's */
    bool is_slow_call; /* which is the last span; otherwise these are the thread's latest */
    bool is_cut;       /* its earliest calls are missing */
};

struct profile_thread {
    uint32_t process;
    uint32_t tid;
    uint32_t thread_count;
    uint32_t name;
    bool has_ended; /* or is suspended */
    bool is_fiber;
    uint64_t end_ticks; /* where on the timeline its open zones end */
    ARRAY_OF(struct profile_step) steps;
    ARRAY_OF(struct profile_tally) tallies;
    ARRAY_OF(struct profile_bucket) buckets;
    ARRAY_OF(struct profile_open_zone) open; /* outermost first */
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

/* A callgrind file has these in place of call paths, which are then only an estimate. */
struct profile_edge {
    uint64_t calls;
    uint64_t total_ticks;
    uint32_t caller; /* a zone, or NO_INDEX for the root */
    uint32_t callee;
};

/* What one line or instruction of a function cost. */
struct profile_cost {
    uint64_t ticks;
    uint64_t address; /* as the binary itself numbers it; 0 if unknown */
    uint32_t zone;
    uint32_t file; /* or NO_INDEX */
    uint32_t line;
    bool is_of_call; /* it was spent in what is called from there */
};

struct profile_process {
    struct region_facts facts; /* start_wall_ns is that of the last clear, if there was one */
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
    ARRAY_OF(struct profile_counter) counters;
    ARRAY_OF(struct profile_edge) edges;
    ARRAY_OF(struct profile_cost) costs;
    ARRAY_OF(struct profile_timeline) timelines;
    struct history history;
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
    uint64_t callgrind_ticks;       /* all costs parsed into it, so that no sum of them overflows */
    struct index_map zones_by_code; /* by module and offset, so that each is named once */
    struct index_map zones_by_identity;
    struct index_map texts_by_hash;
    bool is_corrected; /* lapse's own cost has been taken out */
};

/* These two give equal things one index. They return NO_INDEX if there is no memory. */
INTERNAL uint32_t profile_add_text(struct profile *profile, const char *bytes, size_t length);
INTERNAL uint32_t profile_add_zone(struct profile *profile, struct profile_zone zone);
/* Forgets all but the first `count` processes. Zones and texts keep their indexes. */
INTERNAL void profile_keep_processes(struct profile *profile, uint32_t count);
/* The opposite. At least one process must remain. */
INTERNAL void profile_drop_first_processes(struct profile *profile, uint32_t count);
INTERNAL void profile_free(struct profile *profile);
INTERNAL void profile_drop_timelines(struct profile_process *process);
INTERNAL void profile_mark_used_steps(struct profile_thread *thread);
/* The process that has had the most frames. There must be a process. */
INTERNAL uint32_t profile_process_with_frames(const struct profile *profile);

/* Empty for time. Otherwise, wherever a figure is said to be in ns, it is in this unit. */
INTERNAL const char *profile_unit(const struct profile *profile);
/* Makes it fit for every format as it stands. */
INTERNAL void profile_clean_unit(struct region_facts *facts);
INTERNAL uint64_t profile_ticks_to_ns(const struct profile_process *process, uint64_t ticks);
/* From the first process's start to the last one's end. */
INTERNAL uint64_t profile_elapsed_ns(const struct profile *profile);
/* The earliest `start_wall_ns`. It goes through every process. */
INTERNAL uint64_t profile_first_start(const struct profile *profile);

static inline struct text profile_zone_name(const struct profile *profile, uint32_t zone)
{
    return profile->texts.at[profile->zones.at[zone].name];
}

static inline struct text profile_zone_full_name(const struct profile *profile, uint32_t zone)
{
    const struct profile_zone *named = &profile->zones.at[zone];
    return profile->texts.at[named->full_name == NO_INDEX ? named->name : named->full_name];
}

static inline bool profile_is_of_edges(const struct profile *profile)
{
    return profile->processes.count > 0 &&
           profile->processes.at[0].facts.clock == CLOCK_KIND_CALLGRIND;
}

static inline uint32_t profile_zone_of_step(const struct profile_thread *thread, uint32_t step)
{
    return thread->tallies.at[thread->steps.at[step].tally].zone;
}

#endif
