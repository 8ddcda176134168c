/* Copies a builder, so that what it has so far can be finished while it goes on. */
#include "import/builder.h"

/* Evaluates to whether there was memory. `to` is empty, or at most as long. */
#define COPY_ITEMS(to, from)                                                                       \
    (ARRAY_FILL(to, (from).count) &&                                                               \
     ((from).count == 0 || memcpy((to).at, (from).at, (from).count * sizeof *(from).at)))

static bool copy_names(struct profile *to, const struct profile *from)
{
    for (uint32_t i = 0; i < from->texts.count; i++)
        if (profile_add_text(to, from->texts.at[i].bytes, from->texts.at[i].length) != i)
            return false;
    /* Each keeps its index, even one that has been renamed to be like another. */
    for (uint32_t i = 0; i < from->zones.count; i++)
        if (profile_add_zone(to, from->zones.at[i]) != i &&
            !ARRAY_APPEND(to->zones, from->zones.at[i]))
            return false;
    return COPY_ITEMS(to->faulty_binaries, from->faulty_binaries);
}

static bool copy_process(struct profile_process *to, const struct profile_process *from)
{
    *to = *from;
    memset(&to->measures, 0, sizeof to->measures);
    memset(&to->warnings, 0, sizeof to->warnings);
    return COPY_ITEMS(to->measures, from->measures) && COPY_ITEMS(to->warnings, from->warnings);
}

static bool copy_thread(struct builder *copy, const struct profile_thread *from)
{
    uint32_t index = builder_add_thread(copy, from->process, from->tid, (struct text){NULL, 0});
    for (uint32_t i = 1; i < from->steps.count; i++)
        builder_step(copy, index, from->steps.at[i].from, from->steps.at[i].zone,
                     from->steps.at[i].flags);
    if (copy->failure != BUILDER_WORKS)
        return false;
    struct profile_thread *to = &copy->threads.at[index].thread;
    to->name = from->name;
    to->thread_count = from->thread_count;
    to->has_ended = from->has_ended;
    return COPY_ITEMS(to->step_table, from->step_table) && COPY_ITEMS(to->spots, from->spots) &&
           COPY_ITEMS(to->spot_table, from->spot_table);
}

struct builder builder_copy(const struct builder *builder, struct profile *profile)
{
    struct builder copy = {.profile = profile, .failure = builder->failure};
    bool succeeded = copy.failure == BUILDER_WORKS && copy_names(profile, builder->profile) &&
                     copy_process(&copy.common, &builder->common) &&
                     COPY_ITEMS(copy.sums, builder->sums) &&
                     ARRAY_FILL(copy.processes, builder->processes.count);
    for (uint32_t i = 0; succeeded && i < builder->processes.count; i++) {
        succeeded = copy_process(&copy.processes.at[i], &builder->processes.at[i]);
        copy.processes.at[i].thread_count = 0;
    }
    for (uint32_t i = 0; succeeded && i < builder->threads.count; i++)
        succeeded = copy_thread(&copy, &builder->threads.at[i].thread);
    builder_has_memory(&copy, succeeded);
    return copy;
}
