#include "sample/paths.h"

/* A walk from the root to a sample's innermost function. */
struct walk {
    struct paths *paths;
    struct builder *builder;
    uint32_t thread;
    uint32_t step;      /* at which the last of the open zones was first entered */
    uint32_t innermost; /* a zone that has been entered again since then, or NO_INDEX */
    uint16_t innermost_flags;
};

static uint32_t step_to_row(struct builder *builder, uint32_t thread, uint32_t from,
                            const char *row)
{
    uint32_t zone = builder_function(builder, (struct function_names){.name = text_of_string(row)});
    return builder_step(builder, thread, from, zone, 0);
}

void paths_charge_row(struct builder *builder, uint32_t thread, uint32_t from, const char *row,
                      uint64_t ns)
{
    if (ns > 0)
        builder_charge_step(builder, thread, step_to_row(builder, thread, from, row), COLUMN_CPU,
                            ns);
}

static uint32_t innermost_step(const struct walk *walk)
{
    return walk->innermost == NO_INDEX ? walk->step
                                       : builder_step(walk->builder, walk->thread, walk->step,
                                                      walk->innermost, walk->innermost_flags);
}

/* Returns whether it was not open yet. */
static bool enter(struct walk *walk, uint32_t zone, uint16_t flags)
{
    uint64_t *last_opened = &walk->paths->last_opened.at[2 * (size_t)zone + (flags != 0)];
    if (*last_opened == walk->paths->serial) {
        walk->innermost = zone;
        walk->innermost_flags = flags | STEP_REENTRY;
        return false;
    }
    *last_opened = walk->paths->serial;
    walk->step = builder_step(walk->builder, walk->thread, innermost_step(walk), zone, flags);
    walk->innermost = NO_INDEX;
    return true;
}

static void charge_instruction(const struct walk *walk, const struct code_point *point,
                               enum spot_kind kind, uint64_t ns)
{
    struct profile_spot spot = {point->address, kind, point->zone, NO_INDEX, NO_INDEX, 0};
    if (ns > 0)
        builder_charge_spot(walk->builder, walk->thread,
                            builder_spot(walk->builder, walk->thread, spot), COLUMN_CPU, ns);
}

bool paths_charge(struct paths *paths, uint32_t thread, const struct call_stack *stack,
                  const struct sample *sample)
{
    const struct modules *modules = paths->modules;
    struct walk walk = {paths, modules->builder, thread, 0, NO_INDEX, 0};
    if (!ARRAY_FILL(paths->last_opened, 2 * walk.builder->profile->zones.count))
        return false;
    paths->serial++;
    if (!stack->is_whole || (stack->points.count == 0 && sample->user_ns > 0))
        walk.step = step_to_row(walk.builder, thread, 0, TRUNCATED_ROW);
    for (uint32_t i = stack->points.count; i-- > 0;) {
        const struct code_point *point = &modules->points.at[stack->points.at[i]];
        bool is_first = enter(&walk, point->zone, 0);
        for (uint32_t at = 0; at < point->inlined_count; at++)
            enter(&walk, modules->inlined_zones.at[point->first_inlined + at], STEP_INLINED);
        if (is_first)
            charge_instruction(&walk, point, SPOT_CALLS_FROM_LINE,
                               sample->kernel_ns + (i > 0 ? sample->user_ns : 0));
        if (i == 0)
            charge_instruction(&walk, point, SPOT_LINE, sample->user_ns);
    }
    uint32_t step = innermost_step(&walk);
    builder_charge_step(walk.builder, thread, step, COLUMN_CPU, sample->user_ns);
    paths_charge_row(walk.builder, thread, step, KERNEL_ROW, sample->kernel_ns);
    return true;
}
