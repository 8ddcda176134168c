/*
 * The sums of one process's lines, and how they become a process of a profile.
 *
 * A function has two levels: its outermost calls, and the calls inside those, which callgrind names
 * f'2. Function n has levels 2n and 2n + 1.
 */
#ifndef LAPSE_CALLGRIND_LEDGER_H
#define LAPSE_CALLGRIND_LEDGER_H

#include "callgrind/digraph.h"
#include "import/builder.h"

enum { LEVELS = 2 };
enum { EVENT_COLUMN, CALLS_COLUMN };

struct function {
    uint64_t self_ticks[LEVELS];
    uint32_t zone;
    uint32_t entered_clone;
    bool is_entered;
    bool has_several_entries; /* through clones, whose levels callgrind counts apart */
    /* from totals_add_edges, unless the file has a root */
    uint64_t total_ticks;
    uint64_t root_ticks; /* the part of the total that no caller accounts for */
    uint64_t root_calls;
};

struct ledger {
    uint64_t elapsed_ticks;
    uint32_t pid;
    uint32_t command; /* a text, or NO_INDEX */
    bool is_incomplete;
    bool tells_levels;
    bool has_edge_totals; /* an arc has only the cost of its callee's outermost calls */
    ARRAY_OF(struct function) functions;
    struct arc_set arcs;    /* between levels */
    struct builder builder; /* with one process and one thread */
    struct index_map functions_by_zone;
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

static inline void ledger_add_self(struct ledger *ledger, uint32_t level, uint64_t ticks)
{
    ledger->functions.at[function_of(level)].self_ticks[level % LEVELS] += ticks;
}

void ledger_add_root_calls(struct ledger *ledger, struct arc arc);
/* Without memory, these return NO_INDEX or false. */
uint32_t ledger_level(struct ledger *ledger, uint32_t zone, bool is_reentry);
bool ledger_add_calls(struct ledger *ledger, struct arc arc, uint32_t callee_clone);
/* Afterward the ledger can only be freed. */
bool ledger_add_process(struct ledger *ledger, const char *label, struct error *error);
struct ledger ledger_start(struct profile *profile);
bool ledger_add_edge(struct ledger *ledger, uint32_t caller, uint32_t callee, uint64_t calls,
                     uint64_t ticks);
void ledger_free(struct ledger *ledger);

#endif
