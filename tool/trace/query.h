/* The questions that a trace answers. Each fails if memory runs out or a chunk is damaged. */
#ifndef LAPSE_TRACE_QUERY_H
#define LAPSE_TRACE_QUERY_H

#include "trace/trace.h"

/* One entry of a track, or several small ones at one depth. */
struct trace_item {
    uint64_t start;
    uint64_t end;
    uint64_t
        count;     /* above 1 where they are merged: it then has the longest's zone, and no label */
    uint64_t busy; /* the sum of their lengths */
    uint32_t step; /* among its thread's; for a value, its counter among its process's */
    uint32_t zone; /* of a call or a wait; otherwise NO_INDEX */
    uint32_t depth;
    bool is_open; /* it had not ended */
    bool is_wait;
    double value;                      /* a counter's */
    const struct profile_label *label; /* a call's, a wait's cause, a message; or NULL */
};

/* The item holds only during the call. */
struct trace_visitor {
    void (*visit)(void *context, const struct trace_item *item);
    void *context;
};

struct trace_window {
    uint64_t from;
    uint64_t to;
    uint64_t resolution; /* the time of a pixel or so; 0 merges nothing */
};

/*
 * Visits what touches the window. Items of one depth, or of one counter, come in the order of time.
 * What is shorter than the resolution is merged, so a depth has about two items for each pixel at
 * most. Of a counter's values in one pixel, the least, the greatest and the last remain,
 * and its last one before the window comes too.
 */
bool trace_visit(const struct trace_track *track, struct trace_window window,
                 struct trace_visitor visitor, struct error *error);
/*
 * Visits all its entries by their starts, each call before those inside it. They nest rightly
 * whatever was lost, and depths count only the calls that the track holds.
 */
bool trace_visit_in_order(const struct trace_track *track, struct trace_visitor visitor,
                          struct error *error);

struct trace_find {
    const struct trace_track *track;
    struct trace_item item;
    uint32_t chunk, place; /* the reader's own */
};

/* Zero is an empty list. The items' labels hold until it is freed. */
struct trace_finds {
    ARRAY_OF(struct trace_find) found;
};

/*
 * The first `limit` calls and messages that start at `from` or later, and whose label holds the
 * text, in any case, or has it as its number. They are in the order of time.
 */
bool trace_search(const struct trace *trace, const char *text, uint64_t from, uint32_t limit,
                  struct trace_finds *finds, struct error *error);
/* The zone's `limit` slowest calls that have ended, the slowest first. */
bool trace_slowest(const struct trace *trace, uint32_t zone, uint32_t limit,
                   struct trace_finds *finds, struct error *error);
void trace_finds_free(struct trace_finds *finds);

/*
 * Makes a profile of only what happened between these times, for any view. It has the time and
 * calls of each path, or for a sampled process its cpu, wait and wall; other figures are 0. It has
 * the indexes of `whole`, and shares its names. Free it with trace_stretch_free, also on failure.
 */
bool trace_stretch(const struct trace *trace, const struct profile *whole, uint64_t from,
                   uint64_t to, struct profile *stretch, struct error *error);
void trace_stretch_free(struct profile *stretch);

#endif
