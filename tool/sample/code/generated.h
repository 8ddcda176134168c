/*
 * Names the code that programs generate as they run. A JIT may name its code only after running it,
 * so an unknown address gets a zone to stand in for it, which is replaced at the end.
 */
#ifndef LAPSE_CODE_GENERATED_H
#define LAPSE_CODE_GENERATED_H

#include "import/builder.h"
#include "sample/code/code_point.h"
#include "sample/code/jit_map.h"

#define GENERATED_ROW "(generated code)"

struct stand_in {
    uint64_t address;
    uint32_t jit; /* an index, until it has a name or that JIT is forgotten; then NO_INDEX */
    uint32_t point;
    uint32_t final_zone;
};

struct jit {
    struct jit_map map;
    struct index_map stand_ins_by_address;
};

struct generated {
    struct builder *builder;
    code_point_list *points;
    ARRAY_OF(struct jit) jits;
    ARRAY_OF(struct stand_in) stand_ins;
    struct index_map points_by_zone;
};

/* Returns an index into `points`, or NO_INDEX without memory. */
uint32_t generated_point(struct generated *generated, uint32_t pid, uint64_t address,
                         uint64_t time_ns);
/* Replaces the stand-ins in `target`, which is the builder or a copy of it. */
void generated_settle(struct generated *generated, struct builder *target);
void generated_free(struct generated *generated);

#endif
