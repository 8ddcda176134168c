/* Adds up the calls of a stretch of time, as a profile of its own. */
#include "profile/measure.h"
#include "trace/track.h"

/* What a step's calls have in the stretch. */
struct step_sum {
    uint64_t total_ticks;
    uint64_t wait_ticks;
    uint64_t calls;
    uint32_t path; /* equal for steps that have the same zones in the same order of first entry */
    uint32_t node; /* the first step that has its path and its zone */
    uint64_t self_ticks;
};

struct adder {
    const struct trace_track *track;
    uint64_t from, to; /* in ticks */
    struct step_sum *sums;
};

static void add_sum(const struct adder *adder, const struct entry *entry, uint64_t ticks)
{
    struct step_sum *sum = &adder->sums[entry->step];
    *(entry->is_wait ? &sum->wait_ticks : &sum->total_ticks) += ticks;
    sum->calls += entry->is_wait ? 0 : entry->count;
}

static void add_entry(const struct adder *adder, const struct entry *entry)
{
    uint64_t from = larger_of(entry->start, adder->from);
    uint64_t to = smaller_of(entry->end, adder->to);
    if (from < to || (entry->start >= adder->from && entry->end <= adder->to))
        add_sum(adder, entry, to - from);
}

static bool add_chunks(const struct adder *adder, struct error *error)
{
    const struct trace_track *track = adder->track;
    struct entry_list list = {0};
    bool succeeded = true;
    for (uint32_t at = 0; succeeded && at < track_chunks(track)->count; at++) {
        const struct chunk *chunk = &track_chunks(track)->at[at];
        uint64_t from = track_shifted(track, chunk->record.from);
        uint64_t to = track_shifted(track, chunk->record.to);
        if (to < adder->from || from > adder->to)
            continue;
        enum chunk_part part = from >= adder->from && to <= adder->to
                                   ? track_best_part(track, chunk, CHUNK_SUMS)
                                   : CHUNK_ENTRIES;
        succeeded = track_load(track, chunk, part, &list, error);
        for (uint32_t i = 0; succeeded && i < list.entries.count; i++)
            if (part == CHUNK_SUMS)
                add_sum(adder, &list.entries.at[i], list.entries.at[i].ticks);
            else
                add_entry(adder, &list.entries.at[i]);
    }
    entry_list_free(&list);
    for (uint32_t depth = 0; depth < track->open_count; depth++) {
        const struct profile_label *label;
        const struct entry call = track_open_call(track, depth, &label);
        add_entry(adder, &call);
    }
    return succeeded;
}

/* Gives `step` to a key that is new. */
static bool find_first_step(struct index_map *map, uint64_t path, uint32_t zone, uint32_t *step)
{
    uint32_t *first = index_map_slot(map, path << 32 | zone);
    if (first)
        *step = *first = *first == NO_INDEX ? *step : *first;
    return first != NULL;
}

/*
 * In a recursion several steps lead to one node, and a callee's step does not say by which it came.
 * So self time is known only for the node, and goes to its first step.
 */
static bool find_self_times(const struct profile_thread *thread, struct step_sum *sums)
{
    struct index_map paths = {NULL, 0, 0};
    struct index_map nodes = {NULL, 0, 0};
    bool has_memory = true;
    for (uint32_t i = 1; has_memory && i < thread->steps.count; i++) {
        const struct profile_step *step = &thread->steps.at[i];
        uint64_t way_in = (uint64_t)sums[step->from].path * 2 + !!(step->flags & STEP_INLINED);
        bool reenters = step->flags & STEP_REENTRY;
        sums[i].node = i;
        sums[i].path = reenters ? sums[step->from].path : i;
        has_memory = (reenters || find_first_step(&paths, way_in, step->zone, &sums[i].path)) &&
                     find_first_step(&nodes, sums[i].path, step->zone, &sums[i].node);
        sums[sums[i].node].self_ticks += sums[i].total_ticks;
        sums[sums[step->from].node].self_ticks -= sums[i].total_ticks;
        if (sums[i].node != i)
            sums[sums[i].node].wait_ticks += sums[i].wait_ticks;
    }
    index_map_free(&paths);
    index_map_free(&nodes);
    return has_memory;
}

static void fill_column(struct profile_thread *thread, uint32_t column, uint32_t step,
                        uint64_t figure)
{
    if (column != NO_INDEX)
        step_figures(thread, step)[column] = figure;
}

static void fill_figures(struct profile_thread *thread, const struct profile_process *process,
                         const struct step_sum *sums)
{
    bool is_recorded = process_is_recorded(process);
    uint32_t calls = is_recorded ? COLUMN_CALLS : NO_INDEX;
    uint32_t wall = is_recorded ? COLUMN_TICKS : measure_column(process, WALL_NAME);
    uint32_t wait = measure_column(process, WAIT_NAME);
    uint32_t cpu = measure_column(process, CPU_NAME);
    for (uint32_t i = 1; i < thread->steps.count; i++) {
        /* A call that was lost leaves its callees without a caller. */
        uint64_t self = ticks_since(sums[i].self_ticks, 0);
        uint64_t waited = smaller_of(sums[i].wait_ticks, self);
        fill_column(thread, calls, i, sums[i].calls);
        fill_column(thread, wall, i, self);
        fill_column(thread, wait, i, waited);
        fill_column(thread, cpu, i, self - waited);
    }
    profile_mark_used_steps(thread);
}

static bool fill_thread(struct profile_thread *thread, const struct trace_track *track,
                        uint64_t from, uint64_t to, struct error *error)
{
    const struct adder adder = {track, track_ticks(track, from), track_ticks(track, to),
                                calloc(thread->steps.count, sizeof *adder.sums)};
    if (!adder.sums)
        return fail_for_memory(error);
    bool succeeded = add_chunks(&adder, error) &&
                     (find_self_times(thread, adder.sums) || fail_for_memory(error));
    if (succeeded)
        fill_figures(thread, track->process, adder.sums);
    free(adder.sums);
    return succeeded;
}

static bool add_empty_thread(struct profile *stretch, const struct profile_thread *whole)
{
    struct profile_thread *thread = ARRAY_ADD(stretch->threads);
    if (!thread)
        return false;
    *thread = (struct profile_thread){whole->process,       whole->tid,       whole->thread_count,
                                      whole->name,          whole->has_ended, whole->is_fiber,
                                      .width = whole->width};
    for (uint32_t i = 0; i < whole->steps.count; i++) {
        struct profile_step step = whole->steps.at[i];
        step.tally = NO_INDEX;
        step.is_used = i == 0;
        if (!profile_add_step(thread, step))
            return false;
    }
    return true;
}

static bool add_empty_process(struct profile *stretch, const struct profile_process *whole,
                              uint64_t first_start, uint64_t from, uint64_t to)
{
    const struct trace_track clock = {.process = whole, .first_start = first_start};
    struct profile_process process = {.facts = whole->facts,
                                      .usual_column = whole->usual_column,
                                      .usually_shows_inlined = whole->usually_shows_inlined,
                                      .launch = whole->launch,
                                      .command = whole->command,
                                      .state = PROCESS_EXITED,
                                      .first_thread = whole->first_thread,
                                      .thread_count = whole->thread_count};
    memcpy(process.engine, whole->engine, sizeof process.engine);
    process.measures = whole->measures;
    /* Its own cost is worked out from single calls, of which a stretch has no figures. */
    process.facts.zone_cost_ps = 0;
    process.elapsed_ticks = ticks_since(smaller_of(track_ticks(&clock, to), whole->elapsed_ticks),
                                        track_ticks(&clock, from));
    /* One that had begun before the stretch begins with it. */
    process.facts.start_wall_ns += ticks_since(from, track_time(&clock, 0));
    if (process.elapsed_ticks == 0)
        process.facts.start_wall_ns = first_start + from;
    return ARRAY_APPEND(stretch->processes, process);
}

bool trace_stretch(const struct trace *trace, const struct profile *whole, uint64_t from,
                   uint64_t to, struct profile *stretch, struct error *error)
{
    uint64_t first_start = profile_first_start(whole);
    bool succeeded = true;
    *stretch = *whole;
    memset(&stretch->processes, 0, sizeof stretch->processes);
    memset(&stretch->threads, 0, sizeof stretch->threads);
    for (uint32_t i = 0; succeeded && i < whole->processes.count; i++)
        succeeded = add_empty_process(stretch, &whole->processes.at[i], first_start, from, to);
    for (uint32_t i = 0; succeeded && i < whole->threads.count; i++)
        succeeded = add_empty_thread(stretch, &whole->threads.at[i]);
    succeeded = succeeded || fail_for_memory(error);
    for (uint32_t i = 0; succeeded && i < trace->tracks.count; i++) {
        const struct trace_track *track = &trace->tracks.at[i];
        if (track->kind == STREAM_CALLS)
            succeeded = fill_thread(&stretch->threads.at[track->thread - whole->threads.at], track,
                                    from, to, error);
    }
    return succeeded;
}

void trace_stretch_free(struct profile *stretch)
{
    for (uint32_t i = 0; i < stretch->threads.count; i++)
        profile_free_thread(&stretch->threads.at[i]);
    free(stretch->threads.at);
    free(stretch->processes.at);
    *stretch = (struct profile){0};
}
