#include "sample/paths.h"

uint32_t paths_find_row(struct builder *builder, uint32_t thread, uint32_t from, const char *row)
{
    uint32_t zone = builder_function(builder, (struct function_names){.name = text_of_string(row)});
    return builder_step(builder, thread, from, zone, 0);
}

void paths_charge_row(struct builder *builder, uint32_t thread, uint32_t from, const char *row,
                      uint64_t ns)
{
    if (ns > 0)
        builder_charge_step(builder, thread, paths_find_row(builder, thread, from, row), COLUMN_CPU,
                            ns);
}

static void charge_instruction(struct builder *builder, uint32_t thread,
                               const struct code_point *point, enum spot_kind kind, uint64_t ns)
{
    struct profile_spot spot = {point->address, kind, point->zone, NO_INDEX, NO_INDEX, 0};
    if (ns > 0)
        builder_charge_spot(builder, thread, builder_spot(builder, thread, spot), COLUMN_CPU, ns);
}

/* A function that is inlined is told apart from the same one that is called. */
static uint32_t key_of(uint32_t zone, bool is_inlined)
{
    return 2 * zone + is_inlined;
}

/* How many of the innermost calls the lapse library has made for its own ends. */
static uint32_t count_calls_of_library(const struct modules *modules,
                                       const struct call_stack *stack)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < stack->points.count; i++) {
        const struct code_point *point = &modules->points.at[stack->points.at[i]];
        if (point->is_of_library)
            count = i;
        else if (!point->module || point->module->role == MODULE_ORDINARY)
            break;
    }
    return count;
}

struct built_path paths_charge(struct paths *paths, struct built_path zones,
                               const struct call_stack *stack, const struct sample *sample)
{
    const struct modules *modules = paths->modules;
    struct builder *builder = modules->builder;
    struct fold *fold = &paths->fold;
    const uint32_t thread = zones.thread;
    const uint32_t innermost = count_calls_of_library(modules, stack);
    fold_restart(fold);
    for (uint32_t i = stack->points.count; i-- > innermost;) {
        const struct code_point *point = &modules->points.at[stack->points.at[i]];
        /* The wrapper of malloc only passes the program's call on. */
        if (i > innermost && point->module && point->module->role == MODULE_COUNTER)
            continue;
        bool is_first = fold_enter(fold, key_of(point->zone, false));
        for (uint32_t at = 0; at < point->inlined_count; at++)
            fold_enter_inlined(fold,
                               key_of(modules->inlined_zones.at[point->first_inlined + at], true));
        if (is_first)
            charge_instruction(builder, thread, point, SPOT_CALLS_FROM_LINE,
                               sample->kernel_ns + (i > innermost ? sample->user_ns : 0));
        if (i == innermost)
            charge_instruction(builder, thread, point, SPOT_LINE, sample->user_ns);
    }
    uint32_t step =
        stack->is_whole ? zones.step : paths_find_row(builder, thread, zones.step, TRUNCATED_ROW);
    for (uint32_t i = 0; i < fold->calls.count; i++) {
        uint32_t key = fold->calls.at[i].key;
        step = builder_step(builder, thread, step, key / 2, key % 2 ? STEP_INLINED : 0);
    }
    builder_charge_step(builder, thread, step, COLUMN_CPU, sample->user_ns);
    paths_charge_row(builder, thread, step, KERNEL_ROW, sample->kernel_ns);
    builder_has_memory(builder, !fold->lacks_memory);
    return (struct built_path){thread, step};
}

struct built_path paths_find(struct paths *paths, struct built_path zones,
                             const struct call_stack *stack)
{
    return paths_charge(paths, zones, stack, &(struct sample){0});
}

void paths_free(struct paths *paths)
{
    fold_free(&paths->fold);
}
