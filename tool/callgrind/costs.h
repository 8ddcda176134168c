/*
 * What a file says that one process's functions and calls have cost, in each event.
 *
 * A function has two levels: its outermost calls, and the calls inside those, which callgrind names
 * f'2. Function n has levels 2n and 2n + 1.
 */
#ifndef LAPSE_CALLGRIND_COSTS_H
#define LAPSE_CALLGRIND_COSTS_H

#include "callgrind/digraph.h"
#include "import/builder.h"

enum { LEVELS = 2 };

struct function {
    uint32_t zone;
    uint32_t entered_clone;
    bool is_entered;
    bool has_line;
    bool has_several_entries; /* through clones, whose levels callgrind counts apart */
    uint64_t root_calls;
    /* in the selected event */
    uint64_t self_ticks[LEVELS];
    uint64_t total_ticks;
    uint64_t root_ticks; /* the part of the total that no caller accounts for */
};

enum cost_kind {
    COST_OF_LEVEL,
    COST_OF_ARC,
    COST_FROM_ROOT, /* by function; only lapse writes a root */
    COST_KINDS
};

struct event_costs {
    ARRAY_OF(uint64_t) of[COST_KINDS]; /* what lies past the end is 0 */
    uint64_t whole;
    uint32_t column; /* in the builder; NO_INDEX if the profile does not get this event */
    bool is_listed;  /* by a part of this process */
};

struct costs {
    bool tells_levels;
    bool has_edge_totals; /* an arc has only the cost of its callee's outermost calls */
    ARRAY_OF(struct function) functions;
    struct index_map functions_by_zone;
    struct arc_set arcs; /* between levels; their ticks are the selected event's */
    ARRAY_OF(struct event_costs) events;
    const struct event_costs *selected;
    uint32_t calls_column;  /* NO_INDEX unless the calls are to be added along with that event */
    struct builder builder; /* with one process and one thread */
};

static inline uint32_t function_of(uint32_t level)
{
    return level / LEVELS;
}

static inline bool is_outermost(uint32_t level)
{
    return level % LEVELS == 0;
}

/* The cost of any other call is in its callee's total already. */
static inline bool arc_opens_callee(const struct arc *arc)
{
    return is_outermost(arc->to) && function_of(arc->from) != function_of(arc->to);
}

/* Returns false without memory. */
static inline bool costs_add(struct event_costs *event, enum cost_kind kind, uint32_t index,
                             uint64_t ticks)
{
    if (!ARRAY_FILL(event->of[kind], index + 1))
        return false;
    event->of[kind].at[index] = saturating_sum(event->of[kind].at[index], ticks);
    return true;
}

struct costs costs_start(struct profile *profile);
/* These two return the index of a level and of an arc, or NO_INDEX without memory. */
uint32_t costs_level(struct costs *costs, uint32_t zone, bool is_reentry);
uint32_t costs_add_calls(struct costs *costs, struct arc arc, uint32_t callee_clone);
/* Gives the functions and arcs one event's figures, from which its totals and tree are made. */
void costs_select(struct costs *costs, uint32_t event, uint32_t calls_column);
void costs_free(struct costs *costs);

#endif
