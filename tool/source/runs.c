#include "source/runs.h"

#include "analysis/processes.h"
#include "profile/arithmetic.h"
#include "source/members.h"
#include "view/samples.h"

#include <stdlib.h>
#include <string.h>

/* What is kept of a run's first process, to tell whether the files of a folder are repeats. */
struct run_mark {
    const char *path;
    struct text program;
    struct region_facts facts;
    struct launch launch;
    uint64_t end_wall_ns;
};

typedef ARRAY_OF(struct run_mark) run_marks;

struct side_reader {
    const char *source;
    uint32_t side;
    struct source_options options;
    struct profile *profile;
    struct diff *diff;  /* takes each run out of the profile, or is NULL */
    run_starts *starts; /* in its place, for runs that stay there */
    run_marks marks;
    struct process_kind kind;
    struct doubts *doubts;
    struct error *error;
};

/* Which of a command's short children get a sample is chance, so it stands for them all. */
static struct text program_started_first(const struct profile *profile, uint32_t first_process)
{
    const struct profile_process *earliest = &profile->processes.at[first_process];
    for (uint32_t i = first_process + 1; i < profile->processes.count; i++)
        if (profile->processes.at[i].facts.start_wall_ns < earliest->facts.start_wall_ns)
            earliest = &profile->processes.at[i];
    return processes_program(profile, earliest);
}

/* The first by name, since which of a pipeline's programs starts first is chance. */
static struct text program_of_run(const struct profile *profile, uint32_t first_process)
{
    if (profile_is_sampled(profile) || (profile_measure(profile)->known & KNOWN_IN_PART))
        return program_started_first(profile, first_process);
    struct text first = processes_program(profile, &profile->processes.at[first_process]);
    for (uint32_t i = first_process + 1; i < profile->processes.count; i++) {
        /* A wrapper such as a shell is only in the runs where it failed. */
        if (process_is_bare(&profile->processes.at[i].facts))
            continue;
        struct text other = processes_program(profile, &profile->processes.at[i]);
        int order =
            memcmp(other.bytes, first.bytes, (size_t)smaller_of(other.length, first.length));
        if (order < 0 || (order == 0 && other.length < first.length))
            first = other;
    }
    return first;
}

/* As valgrind names the files of a process's threads and dumps. */
static bool is_named_after_pid(const struct run_mark *mark)
{
    char start[32];
    int length = snprintf(start, sizeof start, "callgrind.out.%u", mark->facts.pid);
    return strncmp(basename(mark->path), start, (size_t)length) == 0;
}

static struct run_mark mark_run(const struct profile *profile, uint32_t first, const char *path)
{
    const struct profile_process *process = &profile->processes.at[first];
    bool keeps_wall_time = process->facts.start_wall_ns != 0 && !process->facts.unit[0] &&
                           process->facts.clock != CLOCK_KIND_SUPPLIED;
    return (struct run_mark){path, program_of_run(profile, first), process->facts, process->launch,
                             keeps_wall_time
                                 ? process->facts.start_wall_ns +
                                       profile_ticks_to_ns(process, process->elapsed_ticks)
                                 : 0};
}

static const char *why_not_repeats(const struct run_mark *a, const struct run_mark *b)
{
    if (a->launch.has_rank && b->launch.has_rank && a->launch.rank != b->launch.rank)
        return "different ranks";
    if (a->launch.family != 0 && a->launch.family == b->launch.family)
        return "processes that were forked in one run";
    if (a->facts.boot_id == b->facts.boot_id && a->facts.start_wall_ns < b->end_wall_ns &&
        b->facts.start_wall_ns < a->end_wall_ns)
        return "processes that ran at the same time";
    if (a->facts.pid == b->facts.pid && is_named_after_pid(a) && is_named_after_pid(b))
        return "parts of one process";
    if (a->program.length != b->program.length ||
        memcmp(a->program.bytes, b->program.bytes, a->program.length) != 0)
        return "different programs";
    return NULL;
}

static bool is_copy(const struct side_reader *reader, const struct run_mark *mark)
{
    for (uint32_t i = 0; i < reader->marks.count; i++)
        if (mark->facts.identity != 0 && mark->facts.identity == reader->marks.at[i].facts.identity)
            return true;
    return false;
}

static bool check_repeats(const struct side_reader *reader, const struct run_mark *mark)
{
    for (uint32_t i = 0; i < reader->marks.count; i++) {
        const char *reason = why_not_repeats(&reader->marks.at[i], mark);
        if (reason) {
            fail(reader->error, "%s and %s are %s, not repeats of a run.", reader->marks.at[i].path,
                 mark->path, reason);
            return advise(reader->error,
                          "Merge the files of each run first: `lapse merge -o FILE %s`.",
                          reader->source);
        }
    }
    return true;
}

static bool check_has_zones(const struct side_reader *reader, const char *path, uint32_t first)
{
    const struct profile *profile = reader->profile;
    if (profile->processes.at[first].first_thread < profile->threads.count)
        return true;
    struct run_end end = evidence_of_end(profile, first);
    fail(reader->error, "%s has no zones to compare.", path);
    return advise(reader->error,
                  end.killed + end.failed > 0
                      ? "Its program failed. Mend that, and record it again."
                      : "Build the program with `lapse cc`, mark zones in it, or sample it.");
}

static bool take_run(struct side_reader *reader, const struct run_mark *mark, uint32_t first)
{
    struct profile *profile = reader->profile;
    if (!ARRAY_APPEND(reader->marks, *mark))
        return fail_for_memory(reader->error);
    if (reader->diff)
        return doubts_add_warnings(reader->doubts, mark->path, profile, reader->error) &&
               (diff_add_run(reader->diff, reader->side) || fail_for_memory(reader->error));
    if (!processes_check_addable(&reader->kind, profile, first, reader->source, reader->error))
        return advise(reader->error, "Keep each kind in a folder of its own.");
    struct run_start *start = ARRAY_ADD(*reader->starts);
    if (start)
        *start = (struct run_start){first, strdup(mark->path)};
    return (start && start->path) || fail_for_memory(reader->error);
}

/* The other runs can be shown without it, but the gate must see all. */
static bool skip_run(struct side_reader *reader, const char *path)
{
    char text[sizeof reader->error->cause + 32];
    if (reader->doubts->is_for_gate)
        return false;
    snprintf(text, sizeof text, "A run is left out: %s", reader->error->cause);
    return doubts_add(reader->doubts, path, "file-skipped", text, &(struct error){0}) ||
           fail_for_memory(reader->error);
}

static bool read_run(struct side_reader *reader, const char *path)
{
    struct profile *profile = reader->profile;
    uint32_t first = profile->processes.count;
    if (!source_read(path, reader->options, profile, reader->error)) {
        profile_keep_processes(profile, first);
        return skip_run(reader, path);
    }
    struct run_mark mark = mark_run(profile, first, path);
    if (is_copy(reader, &mark)) {
        profile_keep_processes(profile, first);
        return true;
    }
    return check_has_zones(reader, path, first) && check_repeats(reader, &mark) &&
           doubts_check_run(reader->doubts, path, reader->side, profile, first, reader->error) &&
           take_run(reader, &mark, first);
}

static bool read_side(struct side_reader reader)
{
    enum { MOST_RUNS = 10000 };
    struct source_members files = {0};
    bool succeeded = source_list(reader.source, &files, reader.error);
    if (succeeded && files.count > MOST_RUNS) {
        fail(reader.error, "%s holds %u runs, and the limit is 10,000.", reader.source,
             files.count);
        succeeded = advise(reader.error, "Compare fewer, or merge those that are one run.");
    }
    for (uint32_t i = 0; succeeded && i < files.count; i++)
        succeeded = read_run(&reader, files.at[i]);
    free(reader.marks.at);
    source_members_free(&files);
    /* If all were skipped, the error is still that of the last. */
    return succeeded && reader.marks.count > 0;
}

bool runs_read(struct diff *diff, const char *const sources[SIDES], struct source_options options,
               struct doubts *doubts, struct error *error)
{
    for (uint32_t side = 0; side < SIDES; side++)
        if (!read_side((struct side_reader){sources[side], side, options, &diff->profile,
                                            .diff = diff, .doubts = doubts, .error = error}))
            return false;
    return doubts_check_repeats(doubts, sources[SIDE_AFTER], diff, error);
}

bool runs_read_together(struct profile *profile, run_starts *starts, const char *source,
                        uint32_t side, const char *event, struct doubts *doubts,
                        struct error *error)
{
    const struct source_options options = {.event = event, .keeps_all_measures = true};
    return read_side((struct side_reader){source, side, options, profile, .starts = starts,
                                          .doubts = doubts, .error = error});
}
