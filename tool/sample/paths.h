/*
 * Charges a sample to its call path and its instructions. Recursion is folded,
 * so that memory follows the number of paths and not the length of the run.
 */
#ifndef LAPSE_SAMPLE_PATHS_H
#define LAPSE_SAMPLE_PATHS_H

#include "sample/stacks/unwind.h"

enum { COLUMN_CPU };

#define KERNEL_ROW "(kernel)"
#define UNSAMPLED_ROW "(unsampled)"
#define TRUNCATED_ROW "(truncated)"

struct paths {
    struct modules *modules;
    struct fold fold;
};

/*
 * These two return the stack's path, which goes on from that of the open `zones`. A lack of memory
 * is the builder's failure.
 */
struct built_path paths_find(struct paths *paths, struct built_path zones,
                             const struct call_stack *stack);
struct built_path paths_charge(struct paths *paths, struct built_path zones,
                               const struct call_stack *stack, const struct sample *sample);
/* The step to one of lapse's own rows, below step `from`. */
uint32_t paths_find_row(struct builder *builder, uint32_t thread, uint32_t from, const char *row);
/* Charges CPU time to such a row. */
void paths_charge_row(struct builder *builder, uint32_t thread, uint32_t from, const char *row,
                      uint64_t ns);
void paths_free(struct paths *paths);

#endif
