#include "sample/code/generated.h"

#include "os/os.h"

#include <stdlib.h>

enum { MOST_JITS = 64, MOST_STAND_INS = 8192 };

static uint32_t zone_named(struct builder *builder, struct text name, uint32_t line)
{
    return builder_function(builder, (struct function_names){.name = name, .line = line});
}

static uint32_t point_named(struct generated *generated, struct text name)
{
    uint32_t zone = zone_named(generated->builder, name, 0);
    uint32_t *point = index_map_slot(&generated->points_by_zone, zone);
    if (point && *point == NO_INDEX)
        *point = code_point_of_zone(generated->points, zone);
    return point ? *point : NO_INDEX;
}

static uint32_t point_of_line(struct generated *generated, const struct jit *jit,
                              struct jit_line *line)
{
    char name[1024];
    if (line->point != NO_INDEX)
        return line->point;
    struct text text = {name, jit_map_name(&jit->map, line, name, sizeof name)};
    return line->point =
               point_named(generated, text.length > 0 ? text : text_of_string(GENERATED_ROW));
}

static void name_stand_ins(struct generated *generated, uint32_t index, bool is_last_time)
{
    struct jit *jit = &generated->jits.at[index];
    if (jit->stand_ins_by_address.count > 0)
        jit_map_catch_up(&jit->map);
    for (uint32_t i = 0; i < generated->stand_ins.count; i++) {
        struct stand_in *stand_in = &generated->stand_ins.at[i];
        if (stand_in->jit != index)
            continue;
        struct jit_line *line = jit_map_find(&jit->map, stand_in->address, 0);
        uint32_t point = line ? point_of_line(generated, jit, line) : NO_INDEX;
        if (point != NO_INDEX)
            stand_in->final_zone = generated->points->at[point].zone;
        if (line || is_last_time)
            stand_in->jit = NO_INDEX;
    }
}

static void close_jit(struct jit *jit)
{
    jit_map_close(&jit->map);
    index_map_free(&jit->stand_ins_by_address);
}

/* A process that is new takes the place of the one that has been idle the longest. */
static struct jit *find_jit(struct generated *generated, uint32_t pid, uint64_t time_ns)
{
    struct jit *jits = generated->jits.at;
    uint32_t index = 0;
    for (uint32_t i = 0; i < generated->jits.count && jits[index].map.pid != pid; i++)
        if (jits[i].map.pid == pid || jits[i].map.checked_ns < jits[index].map.checked_ns)
            index = i;
    bool is_known = generated->jits.count > 0 && jits[index].map.pid == pid;
    if (is_known && (time_ns < jits[index].map.checked_ns + NS_PER_SECOND ||
                     !jit_map_is_of_earlier_process(&jits[index].map)))
        return &jits[index];
    if (is_known || generated->jits.count == MOST_JITS) {
        name_stand_ins(generated, index, true);
        close_jit(&jits[index]);
    } else if (ARRAY_GROW(generated->jits, 1)) {
        index = generated->jits.count - 1;
    } else {
        return NULL;
    }
    struct jit *jit = &generated->jits.at[index];
    *jit = (struct jit){0};
    jit_map_open(&jit->map, pid);
    return jit;
}

static uint32_t point_of_stand_in(struct generated *generated, struct jit *jit, uint64_t address)
{
    struct text row = text_of_string(GENERATED_ROW);
    uint32_t known = index_map_get(&jit->stand_ins_by_address, address);
    if (known != NO_INDEX)
        return generated->stand_ins.at[known].point;
    if (generated->stand_ins.count == MOST_STAND_INS || jit->map.folder < 0)
        return point_named(generated, row);
    /* A line number of its own keeps the zone apart. */
    uint32_t zone = zone_named(generated->builder, row, generated->stand_ins.count + 1);
    struct stand_in stand_in = {address, (uint32_t)(jit - generated->jits.at),
                                code_point_of_zone(generated->points, zone),
                                zone_named(generated->builder, row, 0)};
    uint32_t *index = index_map_slot(&jit->stand_ins_by_address, address);
    if (!index || stand_in.point == NO_INDEX || !ARRAY_APPEND(generated->stand_ins, stand_in))
        return NO_INDEX;
    *index = generated->stand_ins.count - 1;
    return stand_in.point;
}

uint32_t generated_point(struct generated *generated, uint32_t pid, uint64_t address,
                         uint64_t time_ns)
{
    struct jit *jit = find_jit(generated, pid, time_ns);
    if (!jit)
        return NO_INDEX;
    if (jit->map.checked_ns <= time_ns)
        jit_map_catch_up(&jit->map);
    struct jit_line *line = jit_map_find(&jit->map, address, time_ns);
    return line ? point_of_line(generated, jit, line) : point_of_stand_in(generated, jit, address);
}

static void replace_zone(const struct index_map *replacements, uint32_t *zone)
{
    uint32_t replacement = index_map_get(replacements, *zone);
    *zone = replacement == NO_INDEX ? *zone : replacement;
}

void generated_settle(struct generated *generated, struct builder *target)
{
    struct index_map replacements = {0};
    if (generated->stand_ins.count == 0 || generated->builder->failure != BUILDER_WORKS)
        return;
    const struct profile *names = generated->builder->profile;
    for (uint32_t i = 0; i < generated->jits.count; i++)
        name_stand_ins(generated, i, false);
    for (uint32_t i = 0; i < generated->stand_ins.count; i++) {
        const struct stand_in *stand_in = &generated->stand_ins.at[i];
        uint32_t *zone = index_map_slot(&replacements, generated->points->at[stand_in->point].zone);
        /* A copy lacks the zones that have only just been named. */
        if (zone)
            *zone =
                zone_named(target, names->texts.at[names->zones.at[stand_in->final_zone].name], 0);
    }
    for (uint32_t i = 0; i < target->threads.count; i++) {
        struct profile_thread *thread = &target->threads.at[i].thread;
        for (uint32_t step = 1; step < thread->steps.count; step++)
            replace_zone(&replacements, &thread->steps.at[step].zone);
        for (uint32_t spot = 0; spot < thread->spots.count; spot++)
            replace_zone(&replacements, &thread->spots.at[spot].zone);
    }
    index_map_free(&replacements);
}

void generated_free(struct generated *generated)
{
    for (uint32_t i = 0; i < generated->jits.count; i++)
        close_jit(&generated->jits.at[i]);
    free(generated->jits.at);
    free(generated->stand_ins.at);
    index_map_free(&generated->points_by_zone);
}
