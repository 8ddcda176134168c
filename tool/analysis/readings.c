#include "analysis/readings.h"

#include "profile/measure.h"

#include <stdlib.h>
#include <string.h>

void readings_choose(struct profile *profile, uint32_t first,
                     bool (*is_wanted)(const struct profile_process *process, const void *context),
                     const void *context)
{
    uint32_t kept = first;
    uint32_t threads = profile->processes.at[first].first_thread;
    for (uint32_t i = first; i < profile->processes.count; i++) {
        struct profile_process process = profile->processes.at[i];
        struct profile_thread *own = &profile->threads.at[process.first_thread];
        if (!is_wanted(&process, context)) {
            for (uint32_t at = 0; at < process.thread_count; at++)
                profile_free_thread(&own[at]);
            profile_free_process(&process);
            continue;
        }
        process.first_thread = threads;
        for (uint32_t at = 0; at < process.thread_count; at++) {
            own[at].process = kept;
            profile->threads.at[threads++] = own[at];
        }
        profile->processes.at[kept++] = process;
    }
    profile->processes.count = kept;
    profile->threads.count = threads;
}

/* Returns a number from 1 on, or 0 without memory. */
static uint32_t number_of(struct path_numbers *numbers, uint64_t owner, const void *key,
                          size_t size)
{
    uint64_t hash = hash_bytes(hash_bytes(0, (const char *)&owner, sizeof owner), key, size);
    uint32_t *number = index_map_slot(&numbers->by_key, hash);
    if (number && *number == NO_INDEX)
        *number = numbers->by_key.count;
    return number ? *number : 0;
}

/* Each step's offset becomes its number, spaced as frames need it. */
static bool number_steps(struct path_numbers *numbers, const struct profile_process *process,
                         struct profile_thread *thread)
{
    struct profile_step *steps = thread->steps.at;
    for (uint32_t i = 0; i < thread->steps.count; i++) {
        const uint32_t key[] = {i == 0 ? thread->tid : steps[steps[i].from].offset, steps[i].zone,
                                steps[i].flags & STEP_INLINED};
        steps[i].offset =
            number_of(numbers, process->facts.identity, key, sizeof key) * FRAME_RECORD_ALIGNMENT;
        if (steps[i].offset == 0)
            return false;
    }
    return true;
}

struct subtraction {
    struct path_numbers numbers;
    ARRAY_OF(const uint64_t *) earlier; /* by number */
    uint32_t earlier_width;             /* a later reading may have more measures at its end */
    const struct measure *measures;
    bool is_later;
};

static bool subtract_row(struct subtraction *subtraction, uint32_t number, uint64_t *figures,
                         uint32_t width)
{
    if (number == 0 || !ARRAY_FILL(subtraction->earlier, number + 1))
        return false;
    const uint64_t *earlier = subtraction->earlier.at[number];
    for (uint32_t i = 0;
         subtraction->is_later && earlier && i < smaller_of(width, subtraction->earlier_width); i++)
        if (!(subtraction->measures[i].known & KNOWN_AS_LEVEL))
            figures[i] = ticks_since(figures[i], earlier[i]);
    subtraction->earlier.at[number] = subtraction->is_later ? NULL : figures;
    return true;
}

/*
 * An edge with no calls says that their number is unknown. So one that was unknown stays so, and
 * one that has gained nothing must go.
 */
static bool subtract_spots(struct subtraction *subtraction, const struct profile_process *process,
                           struct profile_thread *thread)
{
    enum { PLACE_SIZE = offsetof(struct profile_spot, line) + sizeof(uint32_t) };
    uint32_t calls = subtraction->is_later ? measure_column_in_part(process) : NO_INDEX;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < thread->spots.count; i++) {
        struct profile_spot spot = thread->spots.at[i];
        uint64_t *figures = spot_figures(thread, i);
        uint32_t number =
            number_of(&subtraction->numbers, thread->steps.at[0].offset, &spot, PLACE_SIZE);
        const uint64_t *earlier =
            number < subtraction->earlier.count ? subtraction->earlier.at[number] : NULL;
        bool is_counted = calls != NO_INDEX && spot.kind == SPOT_EDGE && earlier && figures[calls];
        if (!subtract_row(subtraction, number, figures, thread->width))
            return false;
        if (is_counted && earlier[calls] == 0)
            figures[calls] = 0;
        else if (is_counted && figures[calls] == 0)
            continue;
        memmove(spot_figures(thread, kept), figures, thread->width * sizeof *figures);
        thread->spots.at[kept++] = spot;
    }
    thread->spots.count = kept;
    thread->spot_table.count = kept * thread->width;
    return true;
}

static bool subtract_thread(struct subtraction *subtraction, const struct profile_process *process,
                            struct profile_thread *thread)
{
    bool succeeded = number_steps(&subtraction->numbers, process, thread);
    for (uint32_t i = 0; succeeded && i < thread->steps.count; i++)
        succeeded = subtract_row(subtraction, thread->steps.at[i].offset / FRAME_RECORD_ALIGNMENT,
                                 step_figures(thread, i), thread->width);
    profile_mark_used_steps(thread);
    return succeeded && subtract_spots(subtraction, process, thread);
}

static void subtract_locks(struct profile_process *later, const struct profile_process *earlier)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < later->locks.count; i++) {
        struct profile_lock lock = later->locks.at[i];
        for (uint32_t at = 0; lock.role != LOCK_DEADLOCKED && at < earlier->locks.count; at++) {
            const struct profile_lock *old = &earlier->locks.at[at];
            if (old->address == lock.address && old->role == lock.role &&
                memcmp(&old->site, &lock.site, sizeof lock.site) == 0)
                lock.ns = ticks_since(lock.ns, old->ns);
        }
        if (lock.ns > 0)
            later->locks.at[kept++] = lock;
    }
    later->locks.count = kept;
}

static void subtract_process(struct profile_process *later, const struct profile_process *earlier)
{
    later->facts.start_wall_ns += earlier->elapsed_ticks;
    later->elapsed_ticks = ticks_since(later->elapsed_ticks, earlier->elapsed_ticks);
    later->samples = ticks_since(later->samples, earlier->samples);
    for (size_t i = 0; i < MOST_SAMPLE_COUNTS; i++)
        if (later->samples_by_column[i] > 0 && earlier->samples_by_column[i] > 0)
            later->samples_by_column[i] =
                1 + ticks_since(later->samples_by_column[i], earlier->samples_by_column[i]);
    subtract_locks(later, earlier);
    later->counter_changes.count = 0;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < later->warnings.count; i++) {
        struct profile_warning warning = later->warnings.at[i];
        /* One that tells how the samples are taken holds for the stretch too. */
        bool counts_samples =
            warning.code == WARNING_SAMPLES_LOST || warning.code == WARNING_STACKS_JOINED;
        for (uint32_t at = 0; counts_samples && at < earlier->warnings.count; at++)
            if (earlier->warnings.at[at].code == warning.code)
                warning.count = ticks_since(warning.count, earlier->warnings.at[at].count);
        if (warning.count > 0)
            later->warnings.at[kept++] = warning;
    }
    later->warnings.count = kept;
}

static bool has_run_since(const struct profile_process *process, const void *first)
{
    return process->elapsed_ticks > 0 || process->facts.identity == *(const uint64_t *)first;
}

bool readings_subtract(struct profile *profile, uint32_t first_later)
{
    struct subtraction subtraction = {.earlier_width = profile->processes.at[0].measures.count};
    struct index_map by_identity = {0};
    bool succeeded = true;
    for (uint32_t i = 0; succeeded && i < profile->processes.count; i++) {
        struct profile_process *process = &profile->processes.at[i];
        uint32_t *earlier = index_map_slot(&by_identity, process->facts.identity);
        subtraction.is_later = i >= first_later;
        subtraction.measures = process->measures.at;
        succeeded = earlier != NULL;
        if (succeeded && !subtraction.is_later)
            *earlier = i;
        else if (succeeded && *earlier != NO_INDEX)
            subtract_process(process, &profile->processes.at[*earlier]);
        for (uint32_t at = 0; succeeded && at < process->thread_count; at++)
            succeeded = subtract_thread(&subtraction, process,
                                        &profile->threads.at[process->first_thread + at]);
    }
    index_map_free(&by_identity);
    index_map_free(&subtraction.numbers.by_key);
    free((void *)subtraction.earlier.at);
    profile_drop_first_processes(profile, first_later);
    /* One stays even if all had ended, as a profile must have a process. */
    uint64_t spared = profile->processes.at[0].facts.identity;
    for (uint32_t i = 0; i < profile->processes.count; i++)
        spared = profile->processes.at[i].elapsed_ticks > 0 ? 0 : spared;
    readings_choose(profile, 0, has_run_since, &spared);
    return succeeded;
}

static int compare_thread_numbers(const void *a, const void *b)
{
    uint32_t left = ((const struct profile_thread *)a)->steps.at[0].offset;
    uint32_t right = ((const struct profile_thread *)b)->steps.at[0].offset;
    return (left > right) - (left < right);
}

bool readings_join(struct profile *profile, struct path_numbers *numbers)
{
    struct profile_process *all = profile->processes.at;
    bool succeeded = true;
    for (uint32_t i = 0; i < profile->threads.count; i++) {
        struct profile_thread *thread = &profile->threads.at[i];
        succeeded &= number_steps(numbers, &profile->processes.at[thread->process], thread);
        thread->has_ended = profile->processes.at[thread->process].state != PROCESS_RUNNING;
        thread->process = 0;
    }
    if (profile->threads.count > 0)
        qsort(profile->threads.at, profile->threads.count, sizeof *profile->threads.at,
              compare_thread_numbers);
    all->recorded_ticks = all->elapsed_ticks = profile_elapsed_ns(profile);
    all->thread_count = profile->threads.count;
    for (; profile->processes.count > 1; profile->processes.count--) {
        struct profile_process *last = &profile->processes.at[profile->processes.count - 1];
        all->samples += last->samples;
        for (size_t i = 0; i < MOST_SAMPLE_COUNTS; i++)
            all->samples_by_column[i] += ticks_since(last->samples_by_column[i], 1);
        for (uint32_t i = 0; i < last->locks.count; i++)
            succeeded &= ARRAY_APPEND(all->locks, last->locks.at[i]);
        for (uint32_t i = 0; i < last->warnings.count; i++)
            succeeded &= ARRAY_APPEND(all->warnings, last->warnings.at[i]);
        profile_free_process(last);
    }
    return succeeded;
}
