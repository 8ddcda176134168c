#include "analysis/processes.h"

#include "profile/arithmetic.h"
#include "text/quantity.h"

#include <stdlib.h>
#include <string.h>

struct snapshot processes_snapshot(const struct profile *profile, uint32_t index)
{
    static const uint8_t finality[PROCESS_STATES] = {
        [PROCESS_RUNNING] = 0, [PROCESS_UNKNOWN] = 1, [PROCESS_EXITED] = 2, [PROCESS_KILLED] = 3};
    const struct profile_process *process = &profile->processes.at[index];
    uint64_t calls = measure_of_process(profile, process, &(struct measure){.name = CALLS_NAME});
    /* A clear moves the start. */
    return (struct snapshot){
        process->facts.identity,
        {process->facts.start_wall_ns, calls, finality[process->state], process->elapsed_ticks},
        index,
        process->launch.has_rank ? (uint64_t)process->launch.rank + 1 : 0,
        process->facts.pid,
        process_is_bare(&process->facts)};
}

static int by_process_and_latest_first(const void *left, const void *right)
{
    const struct snapshot *a = left;
    const struct snapshot *b = right;
    int order = compare_numbers(a->identity, b->identity);
    for (size_t i = 0; order == 0 && i < COUNT_OF(a->progress); i++)
        order = compare_numbers(b->progress[i], a->progress[i]);
    return order;
}

/* The first process stands for the profile. A bare one does not know the unit, and which rank
 * starts first is chance. */
static int by_rank_and_oldest_first(const void *left, const void *right)
{
    const struct snapshot *a = left;
    const struct snapshot *b = right;
    int order = compare_numbers(a->is_bare, b->is_bare);
    order = order ? order : compare_numbers(a->rank, b->rank);
    order = order ? order : compare_numbers(a->progress[0], b->progress[0]);
    order = order ? order : compare_numbers(a->pid, b->pid);
    return order ? order : by_process_and_latest_first(a, b);
}

uint32_t processes_keep_latest(struct snapshot *snapshots, uint32_t count)
{
    uint32_t kept = 0;
    qsort(snapshots, count, sizeof *snapshots, by_process_and_latest_first);
    for (uint32_t i = 0; i < count; i++)
        if (kept == 0 || snapshots[i].identity == 0 ||
            snapshots[i].identity != snapshots[kept - 1].identity)
            snapshots[kept++] = snapshots[i];
    qsort(snapshots, kept, sizeof *snapshots, by_rank_and_oldest_first);
    return kept;
}

/* Puts the processes, and their threads, in the order given. */
static bool reorder(struct profile *profile, const uint32_t *order)
{
    struct profile_process *processes = calloc(profile->processes.capacity, sizeof *processes);
    struct profile_thread *threads = calloc(profile->threads.capacity + 1, sizeof *threads);
    if (!processes || !threads) {
        free(processes);
        free(threads);
        return false;
    }
    for (uint32_t i = 0, next = 0; i < profile->processes.count; i++) {
        const struct profile_process *old = &profile->processes.at[order[i]];
        processes[i] = *old;
        processes[i].first_thread = next;
        for (uint32_t at = 0; at < old->thread_count; at++, next++) {
            threads[next] = profile->threads.at[old->first_thread + at];
            threads[next].process = i;
        }
    }
    free(profile->processes.at);
    free(profile->threads.at);
    profile->processes.at = processes;
    profile->threads.at = threads;
    return true;
}

bool processes_count_once(struct profile *profile)
{
    uint32_t count = profile->processes.count;
    struct snapshot *snapshots = calloc(count, sizeof *snapshots);
    uint32_t *order = calloc(count, sizeof *order);
    bool *is_kept = calloc(count, sizeof *is_kept);
    bool succeeded = snapshots && order && is_kept;
    if (succeeded) {
        for (uint32_t i = 0; i < count; i++)
            snapshots[i] = processes_snapshot(profile, i);
        uint32_t kept = processes_keep_latest(snapshots, count);
        for (uint32_t i = 0; i < kept; i++)
            is_kept[order[i] = (uint32_t)snapshots[i].place] = true;
        for (uint32_t i = 0, next = kept; i < count; i++)
            if (!is_kept[i])
                order[next++] = i;
        succeeded = reorder(profile, order);
        if (succeeded)
            profile_keep_processes(profile, kept);
    }
    free(snapshots);
    free(order);
    free(is_kept);
    return succeeded;
}

bool processes_check_addable(struct process_kind *first, const struct profile *profile,
                             uint32_t index, const char *whole, struct error *error)
{
    const struct profile_process *process = &profile->processes.at[index];
    if (process_is_bare(&process->facts))
        return true;
    if (!first->engine[0]) {
        memcpy(first->engine, process->engine, sizeof first->engine);
        first->measure = *profile_measure(profile);
    }
    if (strcmp(process->engine, first->engine) != 0)
        return fail(error, "%s mixes profiles from %s with profiles from %s.", whole, first->engine,
                    process->engine);
    uint32_t column = measure_column(process, first->measure.name);
    const char *unit =
        process->measures.at[column == NO_INDEX ? process->usual_column : column].unit;
    if (strcmp(unit, first->measure.unit) != 0)
        return fail(error, "%s mixes units: %s and %s.", whole,
                    quantity_unit_name(first->measure.unit), quantity_unit_name(unit));
    if (column == NO_INDEX)
        return fail(error, "%s mixes profiles with and without the event '%s'.", whole,
                    first->measure.name);
    for (uint32_t i = 0; i < process->measures.count; i++) {
        const struct measure *measure = &process->measures.at[i];
        if (!measure->is_maximum &&
            __builtin_add_overflow(first->sums[i], measure_of_process(profile, process, measure),
                                   &first->sums[i]))
            return fail(error, "%s takes the sum of '%s' past 2^64 - 1.", whole, measure->name);
    }
    return true;
}

bool processes_note_skipped_file(struct profile *profile, const char *path)
{
    struct profile_warning warning = {.count = 1,
                                      .code = WARNING_FILE_SKIPPED,
                                      .zone = NO_INDEX,
                                      .file = profile_add_text(profile, path, strlen(path))};
    return warning.file != NO_INDEX && ARRAY_APPEND(profile->processes.at[0].warnings, warning);
}
