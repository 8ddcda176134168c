/* Makes a stream's entries few enough to draw, by merging those that share a cell of time. */
#ifndef LAPSE_TRACE_THINNING_H
#define LAPSE_TRACE_THINNING_H

#include "trace/entry.h"

struct entry_visitor {
    void (*visit)(void *context, const struct entry *entry, const struct profile_label *label);
    void *context;
};

/* Set the first fields, and leave the others zero. */
struct thinner {
    struct entry_visitor out;
    uint64_t cell_ticks; /* 0 merges nothing */
    bool has_values;     /* it is of counters: a cell keeps its least, greatest and last value */
    uint64_t from;       /* of the values before this, only each counter's last is kept */

    ARRAY_OF(struct lane) lanes; /* one for each depth, or each counter */
    struct index_map lanes_by_key;
    bool is_out_of_memory;
};

/* The entry may be a merged one, from cells that are no wider. */
void thinner_add(struct thinner *thinner, const struct entry *entry,
                 const struct profile_label *label);
/* Gives out what it still holds, and frees it. Returns whether there was memory. */
bool thinner_finish(struct thinner *thinner);

#endif
