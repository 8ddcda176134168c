#include "profile/profile.h"

#include "os/os.h"

#include <stdlib.h>
#include <string.h>

uint32_t profile_add_text(struct profile *profile, const char *bytes, size_t length)
{
    for (uint64_t hash = hash_bytes(0, bytes, length);; hash++) {
        uint32_t *index = index_map_slot(&profile->texts_by_hash, hash);
        if (!index)
            return NO_INDEX;
        if (*index == NO_INDEX) {
            char *copy = malloc(length + 1);
            struct text *text = copy ? ARRAY_ADD(profile->texts) : NULL;
            if (!text) {
                free(copy);
                return NO_INDEX;
            }
            memcpy(copy, bytes, length);
            copy[length] = '\0';
            *text = (struct text){copy, length};
            return *index = profile->texts.count - 1;
        }
        struct text known = profile->texts.at[*index];
        if (known.length == length && memcmp(known.bytes, bytes, length) == 0)
            return *index;
    }
}

uint32_t profile_add_zone(struct profile *profile, struct profile_zone zone)
{
    /* A given name is one zone wherever it stands. A function is told apart by its place. */
    static const size_t identity_sizes[ZONE_KINDS] = {
        [ZONE_NAMED] = offsetof(struct profile_zone, file),
        [ZONE_BUILT_IN] = offsetof(struct profile_zone, file),
        [ZONE_SYMBOL] = offsetof(struct profile_zone, line),
        [ZONE_FUNCTION] = offsetof(struct profile_zone, module),
        [ZONE_CODE] = offsetof(struct profile_zone, block),
        [ZONE_BLOCK] = offsetof(struct profile_zone, file)};
    size_t identity_size = identity_sizes[zone.kind];
    /* Without debug info, its place is its binary. */
    bool goes_by_module = zone.kind == ZONE_SYMBOL && zone.file == NO_INDEX;
    for (uint64_t hash = hash_bytes(0, (const char *)&zone, identity_size);; hash++) {
        uint32_t *index = index_map_slot(&profile->zones_by_identity, hash);
        if (!ARRAY_APPEND_IF_NEW(profile->zones, index, zone))
            return NO_INDEX;
        struct profile_zone *known = &profile->zones.at[*index];
        if (memcmp(known, &zone, identity_size) != 0 ||
            (goes_by_module && known->module != zone.module))
            continue;
        /* In a comparison the later build is read last, and only its lines can be looked up. */
        if (zone.kind == ZONE_SYMBOL && zone.line > 0)
            known->line = zone.line;
        if (zone.block.compilations >= known->block.compilations)
            known->block = zone.block;
        return *index;
    }
}

void profile_free_timeline(struct profile_timeline *timeline)
{
    free(timeline->spans.at);
    free(timeline->labels_of_spans.at);
    free(timeline->labels.at);
}

void profile_drop_timelines(struct profile_process *process)
{
    for (uint32_t i = 0; i < process->timelines.count; i++)
        profile_free_timeline(&process->timelines.at[i]);
    free(process->timelines.at);
    memset(&process->timelines, 0, sizeof process->timelines);
    process->timeline_gaps.count = 0;
}

uint64_t *profile_add_step(struct profile_thread *thread, struct profile_step step)
{
    return ARRAY_GROW(thread->step_table, thread->width) && ARRAY_APPEND(thread->steps, step)
               ? step_figures(thread, thread->steps.count - 1)
               : NULL;
}

uint64_t *profile_add_spot(struct profile_thread *thread, struct profile_spot spot)
{
    return ARRAY_GROW(thread->spot_table, thread->width) && ARRAY_APPEND(thread->spots, spot)
               ? spot_figures(thread, thread->spots.count - 1)
               : NULL;
}

uint64_t profile_thread_sum(const struct profile_thread *thread, uint32_t column)
{
    uint64_t sum = 0;
    for (uint32_t i = 0; i < thread->steps.count; i++)
        sum = saturating_sum(sum, step_figures(thread, i)[column]);
    return sum;
}

void profile_free_thread(struct profile_thread *thread)
{
    free(thread->steps.at);
    free(thread->spots.at);
    free(thread->step_table.at);
    free(thread->spot_table.at);
    free(thread->tallies.at);
    free(thread->buckets.at);
    free(thread->open.at);
    free(thread->messages.at);
    free(thread->labels.at);
}

void profile_free_process(struct profile_process *process)
{
    free(process->warnings.at);
    free(process->counters.at);
    free(process->counter_changes.at);
    free(process->locks.at);
    free(process->measures.at);
    profile_drop_timelines(process);
    history_free(&process->history);
    for (uint32_t i = 0; i < process->frame_sets.count; i++)
        history_free(&process->frame_sets.at[i].history);
    free(process->frame_sets.at);
}

bool profile_choose_frames(struct profile *profile, const char *name)
{
    bool is_known = false;
    for (uint32_t at = 0; at < profile->processes.count; at++) {
        struct profile_process *process = &profile->processes.at[at];
        history_free(&process->history);
        for (uint32_t i = 0; i < process->frame_sets.count; i++) {
            struct profile_frame_set *set = &process->frame_sets.at[i];
            if (strcmp(profile->texts.at[set->name].bytes, name) != 0)
                continue;
            history_free(&process->history);
            process->history = set->history;
            set->history = (struct history){.count = 0};
            is_known = true;
        }
    }
    profile->frame_set = name;
    return is_known;
}

void profile_keep_processes(struct profile *profile, uint32_t count)
{
    while (profile->processes.count > count) {
        struct profile_process *process = &profile->processes.at[--profile->processes.count];
        while (profile->threads.count > process->first_thread)
            profile_free_thread(&profile->threads.at[--profile->threads.count]);
        profile_free_process(process);
    }
}

void profile_drop_first_processes(struct profile *profile, uint32_t count)
{
    uint32_t threads = profile->processes.at[count].first_thread;
    for (uint32_t i = 0; i < count; i++)
        profile_free_process(&profile->processes.at[i]);
    for (uint32_t i = 0; i < threads; i++)
        profile_free_thread(&profile->threads.at[i]);
    profile->processes.count -= count;
    profile->threads.count -= threads;
    for (uint32_t i = 0; i < profile->processes.count; i++) {
        profile->processes.at[i] = profile->processes.at[count + i];
        profile->processes.at[i].first_thread -= threads;
    }
    for (uint32_t i = 0; i < profile->threads.count; i++) {
        profile->threads.at[i] = profile->threads.at[threads + i];
        profile->threads.at[i].process -= count;
    }
}

void profile_free(struct profile *profile)
{
    profile_keep_processes(profile, 0);
    for (uint32_t i = 0; i < profile->texts.count; i++)
        free((char *)profile->texts.at[i].bytes);
    free(profile->processes.at);
    free(profile->threads.at);
    free(profile->zones.at);
    free(profile->texts.at);
    free(profile->faulty_binaries.at);
    index_map_free(&profile->zones_by_code);
    index_map_free(&profile->zones_by_identity);
    index_map_free(&profile->texts_by_hash);
    memset(profile, 0, sizeof *profile);
}

void profile_mark_used_steps(struct profile_thread *thread)
{
    for (uint32_t i = 0; i < thread->steps.count; i++) {
        struct profile_step *step = &thread->steps.at[i];
        step->is_used = i == 0;
        for (uint32_t column = 0; column < thread->width; column++)
            step->is_used |= step_figures(thread, i)[column] > 0;
    }
    for (uint32_t i = 0; i < thread->open.count; i++)
        thread->steps.at[thread->open.at[i].step].is_used = true;
    for (uint32_t i = thread->steps.count - 1; i > 0; i--)
        thread->steps.at[thread->steps.at[i].from].is_used |= thread->steps.at[i].is_used;
}

uint32_t profile_process_with_frames(const struct profile *profile)
{
    uint32_t most = 0;
    for (uint32_t i = 1; i < profile->processes.count; i++)
        if (profile->processes.at[i].history.count > profile->processes.at[most].history.count)
            most = i;
    return most;
}

const char *profile_clock_unit(const struct profile *profile)
{
    return profile->processes.count > 0 ? profile->processes.at[0].facts.unit : "";
}

uint64_t profile_ticks_to_ns(const struct profile_process *process, uint64_t ticks)
{
    uint64_t rate = process->facts.ticks_per_second;
    if (rate == NS_PER_SECOND || rate == 0 || ticks == 0 || process->facts.unit[0])
        return ticks;
    /* Whole seconds apart, so that neither part overflows or loses digits. */
    double fraction_ns = (double)(ticks % rate) * (double)NS_PER_SECOND / (double)rate;
    if (ticks / rate > UINT64_MAX / NS_PER_SECOND)
        return UINT64_MAX;
    return saturating_sum(ticks / rate * NS_PER_SECOND, (uint64_t)(fraction_ns + 0.5));
}

uint64_t profile_first_start(const struct profile *profile)
{
    uint64_t first_start = UINT64_MAX;
    for (uint32_t i = 0; i < profile->processes.count; i++)
        first_start = smaller_of(first_start, profile->processes.at[i].facts.start_wall_ns);
    return first_start;
}

uint64_t profile_elapsed_ns(const struct profile *profile)
{
    uint64_t first_start = profile_first_start(profile);
    uint64_t elapsed = 0;
    for (uint32_t i = 0; i < profile->processes.count; i++) {
        const struct profile_process *process = &profile->processes.at[i];
        /* A supplied clock need not keep pace with the wall clock. Cycles add up. */
        uint64_t delay = process->facts.clock == CLOCK_KIND_CYCLES ? elapsed
                         : process->facts.clock == CLOCK_KIND_SUPPLIED
                             ? 0
                             : process->facts.start_wall_ns - first_start;
        elapsed = larger_of(elapsed, delay + profile_ticks_to_ns(process, process->elapsed_ticks));
    }
    return elapsed;
}
