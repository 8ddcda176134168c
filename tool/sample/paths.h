/*
 * Charges a sample to its call path and its instructions. Recursion is folded,
 * so that memory follows the number of paths and not the length of the run.
 */
#ifndef LAPSE_SAMPLE_PATHS_H
#define LAPSE_SAMPLE_PATHS_H

#include "sample/unwind.h"

enum { COLUMN_CPU };

#define KERNEL_ROW "(kernel)"
#define UNSAMPLED_ROW "(unsampled)"
#define TRUNCATED_ROW "(truncated)"

struct paths {
    struct modules *modules;
    struct fold fold;
};

/* Returns false without memory. */
bool paths_charge(struct paths *paths, uint32_t thread, const struct call_stack *stack,
                  const struct sample *sample);
/* To one of lapse's own rows, below step `from`. */
void paths_charge_row(struct builder *builder, uint32_t thread, uint32_t from, const char *row,
                      uint64_t ns);
void paths_free(struct paths *paths);

#endif
