/* All that a report says, computed once for whichever format draws it. */
#ifndef LAPSE_VIEW_REPORT_H
#define LAPSE_VIEW_REPORT_H

#include "view/counters.h"
#include "view/notices.h"
#include "view/playback.h"

#include <stdio.h>

/* A report on frames is of the process that has the most, which must have the frame asked for. */
enum report_span { SPAN_WHOLE_RUN, SPAN_ONE_FRAME, SPAN_AVERAGE_FRAME };

struct report_options {
    enum report_span span;
    uint32_t frames_ago;
    enum smoothing smoothing;
    struct row_query query;
    bool by_thread;
    bool is_of_slow_calls; /* it has a tree for each, which the query chooses and counts */
    bool colour;
};

struct report_table {
    const struct profile_thread *thread; /* NULL for all of them */
    struct summary summary;
    struct rows rows;
};

/* Of the process with the most frames, but `count`, which is of all. */
struct frame_overview {
    uint64_t count;
    uint32_t kept;
    uint32_t slowest_ago;
    uint64_t slowest_ns;
    uint64_t mean_ns;
};

struct slow_call {
    uint64_t ns;
    uint64_t start_ns; /* since its process's start or last clear */
    const struct profile_thread *thread;
    const struct profile_timeline *timeline;
    const struct profile_label *label; /* or NULL */
    uint32_t zone;
};

/* The frames of one name, in all processes. */
struct named_frames {
    uint64_t count;
    uint64_t total_ns;
    uint64_t slowest_ns;
    uint32_t name;
};

struct report {
    const struct profile *profile;
    struct report_options options;
    struct zone_labels labels;
    struct report_table whole;
    ARRAY_OF(struct report_table) threads; /* one for each of the profile's, if by_thread */
    notice_list notices;
    counter_list counters;
    struct frame_overview frames;
    ARRAY_OF(struct named_frames) frame_sets;
    ARRAY_OF(struct slow_call) slow_calls; /* the slowest first */
    uint64_t samples;                      /* 0 if it was not sampled */
    const char *clock;                     /* its name, or "mixed" */
    uint64_t ticks_per_second;             /* 0 if unknown, or if the processes differ */
};

/* Returns false if memory runs out. The report must not move, and must be freed either way. */
INTERNAL bool report_build(struct report *report, const struct profile *profile,
                           const struct report_options *options);
INTERNAL void report_free(struct report *report);
INTERNAL void report_free_table(struct report_table *table);
/* The tables to draw: the whole, or one for each thread. */
INTERNAL const struct report_table *report_tables(const struct report *report, uint32_t *count);
INTERNAL const char *report_state_name(uint32_t state);

/* Lines of plain text that several formats share. None ends in a newline. */
INTERNAL void report_print_title(FILE *to, const struct report *report);
INTERNAL void report_print_thread_title(FILE *to, const struct profile *profile,
                                        const struct profile_thread *thread);
/* ", in " and that title, if the profile has several threads. */
INTERNAL void report_print_whose(FILE *to, const struct profile *profile,
                                 const struct profile_thread *thread);
INTERNAL void report_print_notice(FILE *to, const struct notice *notice);
/* A paragraph on what --event could show, unless the tables have it all. */
INTERNAL void report_print_other_measures(FILE *to, const struct report *report);

#endif
