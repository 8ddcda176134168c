#include "analysis/processes.h"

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

/* Leaves zeros behind, in which there is nothing to free. */
static void move_process(struct profile *to, struct profile *from, uint64_t index)
{
    struct profile_process *process = &to->processes.at[to->processes.count++];
    *process = from->processes.at[index];
    from->processes.at[index] = (struct profile_process){0};
    for (uint32_t i = 0; i < process->thread_count; i++) {
        to->threads.at[to->threads.count + i] = from->threads.at[process->first_thread + i];
        to->threads.at[to->threads.count + i].process = to->processes.count - 1;
        from->threads.at[process->first_thread + i] = (struct profile_thread){0};
    }
    process->first_thread = to->threads.count;
    to->threads.count += process->thread_count;
}

bool processes_count_once(struct profile *profile)
{
    uint32_t count = profile->processes.count;
    struct snapshot *snapshots = calloc(count, sizeof *snapshots);
    struct profile old = {0};
    bool succeeded = snapshots && ARRAY_FILL(old.processes, count) &&
                     ARRAY_FILL(old.threads, profile->threads.count + 1);
    if (succeeded) {
        for (uint32_t i = 0; i < count; i++)
            snapshots[i] = processes_snapshot(profile, i);
        memcpy(old.processes.at, profile->processes.at, count * sizeof *old.processes.at);
        for (uint32_t i = 0; i < profile->threads.count; i++)
            old.threads.at[i] = profile->threads.at[i];
        profile->processes.count = profile->threads.count = 0;
        for (uint32_t i = 0, kept = processes_keep_latest(snapshots, count); i < kept; i++)
            move_process(profile, &old, snapshots[i].place);
    }
    free(snapshots);
    profile_free(&old);
    return succeeded;
}

/* Names beyond the room for them share the last sum, which is then only too cautious. */
static uint64_t *sum_so_far(struct process_kind *kind, const char *name)
{
    uint64_t hash = hash_bytes(0, name, strlen(name)) | 1;
    uint32_t at = 0;
    while (at < MOST_MEASURES - 1 && kind->sums[at].name_hash && kind->sums[at].name_hash != hash)
        at++;
    kind->sums[at].name_hash = hash;
    return &kind->sums[at].sum;
}

bool processes_check_addable(struct process_kind *first, const struct profile *profile,
                             uint32_t index, const char *whole, struct error *error)
{
    const struct profile_process *process = &profile->processes.at[index];
    if (process_is_bare(&process->facts))
        return true;
    if (!first->measure.name[0]) {
        memcpy(first->engine, process->engine, sizeof first->engine);
        first->measure = *profile_measure(profile);
    }
    uint32_t column = measure_column(process, first->measure.name);
    const struct measure *own =
        &process->measures.at[column == NO_INDEX ? process->usual_column : column];
    /* Estimated paths would pass for true ones, or a part's frames and calls for the whole's. */
    if ((own->known ^ first->measure.known) & (KNOWN_ON_PATHS | KNOWN_ON_TRACKS | KNOWN_IN_PART))
        return fail(error, "%s mixes profiles from %s with profiles from %s.", whole, first->engine,
                    process->engine);
    if (strcmp(own->unit, first->measure.unit) != 0 && (column != NO_INDEX || !profile->event[0]))
        return fail(error, "%s mixes units: %s and %s.", whole,
                    quantity_unit_name(first->measure.unit), quantity_unit_name(own->unit));
    if (column == NO_INDEX)
        return fail(error, "%s mixes profiles with and without the event '%s'.", whole,
                    first->measure.name);
    for (uint32_t i = 0; i < process->measures.count; i++) {
        const struct measure *measure = &process->measures.at[i];
        uint64_t *sum = sum_so_far(first, measure->name);
        if (!measure->is_maximum &&
            __builtin_add_overflow(*sum, measure_of_process(profile, process, measure), sum))
            return fail(error, "%s takes the sum of '%s' past 2^64 - 1.", whole, measure->name);
    }
    return true;
}

bool processes_any_runs(const struct profile *profile)
{
    for (uint32_t i = 0; i < profile->processes.count; i++)
        if (profile->processes.at[i].state == PROCESS_RUNNING)
            return true;
    return false;
}

bool processes_note_skipped_file(struct profile *profile, const char *path)
{
    struct profile_warning warning = {.count = 1,
                                      .code = WARNING_FILE_SKIPPED,
                                      .zone = NO_INDEX,
                                      .file = profile_add_text(profile, path, strlen(path))};
    return warning.file != NO_INDEX && ARRAY_APPEND(profile->processes.at[0].warnings, warning);
}

bool processes_take_part(struct profile *part, const struct profile *profile, uint32_t first,
                         uint32_t count)
{
    *part = profile_showing(profile, profile_measure(profile)->name);
    memset(&part->processes, 0, sizeof part->processes);
    memset(&part->threads, 0, sizeof part->threads);
    for (uint32_t at = 0; at < count; at++) {
        struct profile_process process = profile->processes.at[first + at];
        for (uint32_t i = 0; i < process.thread_count; i++) {
            struct profile_thread thread = profile->threads.at[process.first_thread + i];
            thread.process = at;
            if (!ARRAY_APPEND(part->threads, thread))
                return false;
        }
        process.first_thread = part->threads.count - process.thread_count;
        if (!ARRAY_APPEND(part->processes, process))
            return false;
    }
    return true;
}

void processes_free_part(struct profile *part)
{
    free(part->processes.at);
    free(part->threads.at);
}

struct text processes_program(const struct profile *profile, const struct profile_process *process)
{
    return text_of_string(basename(profile->texts.at[process->command].bytes));
}
