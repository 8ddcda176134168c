#include "import/builder.h"

#include "text/quantity.h"

#include <stdlib.h>

static bool still_works(struct builder *builder, bool has_worked, enum builder_failure failure)
{
    if (!has_worked && builder->failure == BUILDER_WORKS)
        builder->failure = failure;
    return builder->failure == BUILDER_WORKS;
}

struct builder builder_start(struct profile *profile, const char *engine)
{
    struct builder builder = {
        .profile = profile,
        .common = {.facts = {.clock = CLOCK_KIND_NONE, .wanted_clock = CLOCK_KIND_NONE},
                   .state = PROCESS_EXITED}};
    snprintf(builder.common.engine, sizeof builder.common.engine, "%s", engine);
    return builder;
}

/* From the last row to the first, so that none is written over before it has moved. */
static void spread_rows(uint64_t *table, uint32_t rows, uint32_t old_width)
{
    for (size_t row = rows; row-- > 0;) {
        memmove(&table[row * (old_width + 1)], &table[row * old_width], old_width * sizeof *table);
        table[row * (old_width + 1) + old_width] = 0;
    }
}

static void add_column(struct builder *builder, struct profile_thread *thread)
{
    if (!builder_has_memory(
            builder,
            ARRAY_FILL(thread->step_table, thread->step_table.count + thread->steps.count) &&
                ARRAY_FILL(thread->spot_table, thread->spot_table.count + thread->spots.count)))
        return;
    spread_rows(thread->step_table.at, thread->steps.count, thread->width);
    spread_rows(thread->spot_table.at, thread->spots.count, thread->width);
    thread->width++;
}

uint32_t builder_add_measure(struct builder *builder, struct text name, const char *unit,
                             struct measure kind)
{
    enum { LONGEST_NAME = MEASURE_NAME_SIZE - sizeof "_1024" };
    struct profile_process *common = &builder->common;
    name = name.length > 0 ? name : text_of_string("unnamed");
    int length = (int)strnlen(name.bytes, (size_t)smaller_of(name.length, LONGEST_NAME));
    snprintf(kind.name, sizeof kind.name, "%.*s", length, name.bytes);
    snprintf(kind.unit, sizeof kind.unit, "%s", unit);
    measure_clean(&kind);
    for (unsigned twin = 2; !kind.name[0] || measure_column(common, kind.name) != NO_INDEX; twin++)
        snprintf(kind.name + length, sizeof kind.name - (size_t)length, "_%u", twin);
    if (!still_works(builder, common->measures.count < MOST_MEASURES, BUILDER_TOO_MANY) ||
        !builder_has_memory(builder,
                            ARRAY_APPEND(common->measures, kind) && ARRAY_GROW(builder->sums, 1)))
        return 0;
    for (uint32_t i = 0; i < builder->threads.count; i++)
        add_column(builder, &builder->threads.at[i].thread);
    return common->measures.count - 1;
}

/* Cut as a saved profile would cut it. */
uint32_t builder_text(struct builder *builder, struct text text)
{
    if (!text.bytes)
        return NO_INDEX;
    uint32_t index = profile_add_text(builder->profile, text.bytes,
                                      (size_t)smaller_of(text.length, REGION_TEXT_MAX));
    return builder_has_memory(builder, index != NO_INDEX) ? index : 0;
}

uint32_t builder_add_process(struct builder *builder, uint32_t pid, struct text command)
{
    struct profile_process process = {.facts = builder->common.facts,
                                      .state = builder->common.state,
                                      .command = builder_text(builder, command)};
    uint64_t count = (uint64_t)builder->profile->processes.count + builder->processes.count;
    process.facts.pid = pid;
    return still_works(builder, count < PROFILE_MOST_PROCESSES, BUILDER_TOO_MANY) &&
                   builder_has_memory(builder, ARRAY_APPEND(builder->processes, process))
               ? builder->processes.count - 1
               : 0;
}

uint32_t builder_add_thread(struct builder *builder, uint32_t process, uint32_t tid,
                            struct text name)
{
    const struct profile_step root = {.zone = NO_INDEX, .tally = NO_INDEX};
    struct built_thread built = {.thread = {.process = process,
                                            .tid = tid,
                                            .thread_count = 1,
                                            .name = builder_text(builder, name),
                                            .has_ended = true,
                                            .width = builder->common.measures.count}};
    uint64_t count = (uint64_t)builder->profile->threads.count + builder->threads.count;
    if (!still_works(builder, count < PROFILE_MOST_THREADS, BUILDER_TOO_MANY) ||
        !builder_has_memory(builder, ARRAY_APPEND(builder->threads, built)))
        return 0;
    struct profile_thread *thread = &builder->threads.at[builder->threads.count - 1].thread;
    /* With no measure yet, its row is empty. */
    builder_has_memory(builder, thread->width > 0 ? profile_add_step(thread, root) != NULL
                                                  : ARRAY_APPEND(thread->steps, root));
    builder->threads.at[builder->threads.count - 1].place =
        builder->processes.at[process].thread_count++;
    return builder->threads.count - 1;
}

uint32_t builder_zone(struct builder *builder, struct profile_zone zone)
{
    uint32_t index =
        builder_has_memory(builder, true) ? profile_add_zone(builder->profile, zone) : 0;
    return builder_has_memory(builder, index != NO_INDEX) ? index : 0;
}

uint32_t builder_function(struct builder *builder, struct function_names names)
{
    struct profile_zone zone = {.kind = ZONE_SYMBOL, .line = names.line};
    zone.name = builder_text(builder, names.name);
    zone.full_name = builder_text(builder, names.full_name);
    zone.full_name = zone.full_name == zone.name ? NO_INDEX : zone.full_name;
    zone.file = builder_text(builder, names.file);
    zone.module = builder_text(builder, names.binary);
    return builder_zone(builder, zone);
}

uint32_t builder_step(struct builder *builder, uint32_t thread, uint32_t from, uint32_t zone,
                      uint16_t flags)
{
    if (builder->failure != BUILDER_WORKS)
        return 0;
    struct built_thread *built = &builder->threads.at[thread];
    /* There are fewer than 2^31 zones, which leaves a bit for the one flag that sets steps apart.
     */
    uint64_t key = (uint64_t)zone << 33 | (uint64_t)((flags & STEP_INLINED) != 0) << 32 | from;
    uint32_t *index = index_map_slot(&built->steps_by_caller, key);
    struct profile_step step = {.from = from, .zone = zone, .tally = NO_INDEX, .flags = flags};
    if (index && *index == NO_INDEX && profile_add_step(&built->thread, step))
        *index = built->thread.steps.count - 1;
    return builder_has_memory(builder, index && *index != NO_INDEX) ? *index : 0;
}

uint32_t builder_spot(struct builder *builder, uint32_t thread, struct profile_spot spot)
{
    enum { PLACE_SIZE = offsetof(struct profile_spot, line) + sizeof spot.line };
    for (uint64_t hash = hash_bytes(0, (const char *)&spot, PLACE_SIZE);
         builder->failure == BUILDER_WORKS; hash++) {
        struct built_thread *built = &builder->threads.at[thread];
        uint32_t *index = index_map_slot(&built->spots_by_place, hash);
        if (index && *index == NO_INDEX && profile_add_spot(&built->thread, spot))
            *index = built->thread.spots.count - 1;
        if (builder_has_memory(builder, index && *index != NO_INDEX) &&
            memcmp(&built->thread.spots.at[*index], &spot, PLACE_SIZE) == 0)
            return *index;
    }
    return 0;
}

void builder_charge_step(struct builder *builder, uint32_t thread, uint32_t step, uint32_t column,
                         uint64_t figure)
{
    if (builder->failure != BUILDER_WORKS)
        return;
    const struct measure *measure = &builder->common.measures.at[column];
    uint64_t *sum = &builder->sums.at[column];
    if (still_works(builder, measure->is_maximum || !__builtin_add_overflow(*sum, figure, sum),
                    BUILDER_OVERFLOW))
        measure_combine(measure, &step_figures(&builder->threads.at[thread].thread, step)[column],
                        figure);
}

void builder_charge_spot(struct builder *builder, uint32_t thread, uint32_t spot, uint32_t column,
                         uint64_t figure)
{
    if (builder->failure == BUILDER_WORKS)
        measure_combine(&builder->common.measures.at[column],
                        &spot_figures(&builder->threads.at[thread].thread, spot)[column], figure);
}

static bool describe_process(const struct builder *builder, struct profile_process *process)
{
    const struct profile_process *common = &builder->common;
    memcpy(process->engine, common->engine, sizeof process->engine);
    process->usual_column = common->usual_column;
    process->usually_shows_inlined = common->usually_shows_inlined;
    if (!ARRAY_FILL(process->measures, common->measures.count))
        return false;
    memcpy(process->measures.at, common->measures.at,
           common->measures.count * sizeof(struct measure));
    return true;
}

/* A profile has each process's threads together, and they were added in any order. */
static void hand_over(struct builder *builder, uint32_t first_process, uint32_t first_thread)
{
    struct profile_process *processes = &builder->profile->processes.at[first_process];
    for (uint32_t i = 0; i < builder->processes.count; i++) {
        processes[i] = builder->processes.at[i];
        processes[i].first_thread = first_thread;
        first_thread += processes[i].thread_count;
        processes[i].thread_count = 0;
        builder->processes.at[i] = (struct profile_process){0};
    }
    for (uint32_t i = 0; i < builder->threads.count; i++) {
        struct profile_thread *thread = &builder->threads.at[i].thread;
        struct profile_process *process = &processes[thread->process];
        thread->process += first_process;
        profile_mark_used_steps(thread);
        builder->profile->threads.at[process->first_thread + process->thread_count++] = *thread;
        *thread = (struct profile_thread){0};
    }
}

static bool explain_failure(const struct builder *builder, const char *label, struct error *error)
{
    if (builder->failure == BUILDER_NO_MEMORY)
        return fail_for_memory(error);
    if (builder->failure == BUILDER_OVERFLOW) {
        fail(error, "the figures in %s add up to more than 2^64 - 1.", label);
        return advise(error, "Look for a wrong number in it.");
    }
    fail(error, "%s takes the profile past the limit of %s processes, %s threads or %s measures.",
         label, quantity_count(PROFILE_MOST_PROCESSES).text,
         quantity_count(PROFILE_MOST_THREADS).text, quantity_count(MOST_MEASURES).text);
    return advise(error, "Read fewer profiles at once.");
}

bool builder_finish(struct builder *builder, const char *label, struct error *error)
{
    struct profile *profile = builder->profile;
    uint32_t first_process = profile->processes.count;
    uint32_t first_thread = profile->threads.count;
    for (uint32_t i = 0; i < builder->processes.count; i++)
        builder_has_memory(builder, describe_process(builder, &builder->processes.at[i]));
    bool succeeded =
        builder_has_memory(
            builder, ARRAY_FILL(profile->processes, first_process + builder->processes.count) &&
                         ARRAY_FILL(profile->threads, first_thread + builder->threads.count)) ||
        explain_failure(builder, label, error);
    if (succeeded) {
        hand_over(builder, first_process, first_thread);
    } else {
        profile->processes.count = first_process;
        profile->threads.count = first_thread;
    }
    builder_free(builder);
    return succeeded;
}

void builder_free(struct builder *builder)
{
    for (uint32_t i = 0; i < builder->processes.count; i++)
        profile_free_process(&builder->processes.at[i]);
    for (uint32_t i = 0; i < builder->threads.count; i++) {
        profile_free_thread(&builder->threads.at[i].thread);
        index_map_free(&builder->threads.at[i].steps_by_caller);
        index_map_free(&builder->threads.at[i].spots_by_place);
    }
    profile_free_process(&builder->common);
    free(builder->sums.at);
    free(builder->processes.at);
    free(builder->threads.at);
}
