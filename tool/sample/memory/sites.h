/* What each call path of each thread has allocated, and how that goes into a profile. */
#ifndef LAPSE_MEMORY_SITES_H
#define LAPSE_MEMORY_SITES_H

#include "analysis/memory.h"
#include "import/builder.h"
#include "sample/memory/heap.h"

struct site {
    struct built_path path;
    bool is_of_runtime; /* which keeps its blocks to the end on purpose */
    uint64_t certain[MEMORY_SUMS];
    double estimated[MEMORY_SUMS];
    uint64_t peak, leaked; /* in processes that have ended */
};

/* What the threads of one row of the builder have counted, exactly. */
struct row_sums {
    uint64_t of[MEMORY_SUMS];
};

typedef ARRAY_OF(struct row_sums) row_sums_list;

/* Zero is an empty one. */
struct sites {
    ARRAY_OF(struct site) list;
    struct index_map by_path;
    uint32_t first_column; /* 0 until the measures are added */
};

void sites_add_measures(struct sites *sites, struct builder *builder, bool are_exact);
/* Returns NO_INDEX without memory. */
uint32_t sites_find(struct sites *sites, struct built_path path);
/* Returns the bytes that the block stands for. */
uint64_t sites_add_block(struct sites *sites, uint32_t site, uint64_t size, uint64_t weight);
/* For a process that has ended. */
void sites_settle_heap(struct sites *sites, const struct heap *heap);

/* These two charge a copy of the builder. Estimates are scaled to add up to the exact sums. */
void sites_charge(const struct sites *sites, const row_sums_list *sums, struct builder *copy);
void sites_charge_heap(const struct sites *sites, const struct heap *heap, struct builder *copy);
void sites_free(struct sites *sites);

#endif
