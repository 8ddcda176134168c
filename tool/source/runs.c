#include "source/runs.h"

#include "profile/arithmetic.h"
#include "source/members.h"
#include "source/source.h"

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

struct runs_reader {
    struct diff *diff;
    const char *event;
    notice_list *notices;
    const char *first_source;
    struct region_facts first; /* of the first run, which all others must suit */
    struct error *error;
};

static bool add_notice(struct runs_reader *reader, const char *code, const char *text)
{
    notice_list *notices = reader->notices;
    for (uint32_t i = 0; i < notices->count; i++)
        if (strcmp(notices->at[i].code, code) == 0)
            return ++notices->at[i].count > 0;
    struct notice *notice = ARRAY_ADD(*notices);
    if (notice)
        *notice = (struct notice){code, 1, strdup(text), NO_INDEX, 0};
    return (notice && notice->text) || fail_for_memory(reader->error);
}

/* A run's own warnings, such as of dropped zones, bear on the comparison too. */
static bool add_notices_of_run(struct runs_reader *reader)
{
    const struct profile *profile = &reader->diff->profile;
    notice_list own = {NULL, 0, 0};
    bool succeeded = notices_collect(&own, profile) || fail_for_memory(reader->error);
    bool was_killed = false;
    for (uint32_t i = 0; succeeded && i < own.count; i++)
        succeeded = add_notice(reader, own.at[i].code, own.at[i].text);
    notices_free(&own);
    for (uint32_t i = 0; i < profile->processes.count; i++)
        was_killed |= profile->processes.at[i].state == PROCESS_KILLED;
    return succeeded && (!was_killed || add_notice(reader, "run-killed",
                                                   "A process was killed, so its figures may be "
                                                   "of only a part of the work."));
}

static bool check_run(struct runs_reader *reader, const char *source, const char *path,
                      const struct region_facts *facts)
{
    if (reader->diff->profile.threads.count == 0) {
        fail(reader->error, "%s has no zones to compare.", path);
        return advise(reader->error, "Build the program with `lapse cc`, or mark zones in it.");
    }
    if (!reader->first_source) {
        reader->first_source = source;
        reader->first = *facts;
    }
    return source_check_units(reader->first_source, reader->first.unit, path, facts->unit,
                              reader->error) &&
           add_notices_of_run(reader) &&
           (facts->clock == reader->first.clock ||
            add_notice(reader, "clocks-differ",
                       "The runs were timed by different clocks, which itself changes the "
                       "figures. Record both sides with the same --clock."));
}

/* Without its folder. callgrind keeps a command as one string. */
static struct text program_of(const struct profile *profile, const struct profile_process *process)
{
    const char *command = profile->texts.at[process->command].bytes;
    const char *end = command + strcspn(command, profile_is_of_edges(profile) ? " " : "");
    const char *slash = memrchr(command, '/', (size_t)(end - command));
    const char *start = slash ? slash + 1 : command;
    return (struct text){start, (size_t)(end - start)};
}

/* The first by name, since which of a pipeline's programs starts first is chance. */
static struct text program_of_run(const struct profile *profile)
{
    struct text first = program_of(profile, profile->processes.at);
    for (uint32_t i = 1; i < profile->processes.count; i++) {
        struct text other = program_of(profile, &profile->processes.at[i]);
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

static struct run_mark mark_run(const struct profile *profile, const char *path)
{
    const struct profile_process *process = profile->processes.at;
    uint32_t clock = process->facts.clock;
    bool keeps_wall_time = !process->facts.unit[0] && clock != CLOCK_KIND_SUPPLIED;
    return (struct run_mark){path, program_of_run(profile), process->facts, process->launch,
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

static bool read_run(struct runs_reader *reader, const char *source, uint32_t side,
                     const char *path, run_marks *marks)
{
    struct profile *profile = &reader->diff->profile;
    if (!source_read_event(path, reader->event, profile, reader->error))
        return false;
    struct run_mark mark = mark_run(profile, path);
    for (uint32_t i = 0; i < marks->count; i++) {
        const char *reason = why_not_repeats(&marks->at[i], &mark);
        if (mark.facts.identity != 0 && mark.facts.identity == marks->at[i].facts.identity) {
            profile_keep_processes(profile, 0);
            return true;
        }
        if (reason) {
            fail(reader->error, "%s and %s are %s, not repeats of a run.", marks->at[i].path, path,
                 reason);
            return advise(reader->error,
                          "Merge the files of each run first: `lapse merge -o FILE %s`.", source);
        }
    }
    return check_run(reader, source, path, &mark.facts) &&
           ((ARRAY_APPEND(*marks, mark) && diff_add_run(reader->diff, side)) ||
            fail_for_memory(reader->error));
}

static bool read_side(struct runs_reader *reader, const char *source, uint32_t side)
{
    enum { MOST_RUNS = 10000 };
    struct source_members files = {0};
    run_marks marks = {NULL, 0, 0};
    bool succeeded = source_list(source, &files, reader->error);
    if (succeeded && files.count > MOST_RUNS) {
        fail(reader->error, "%s holds %u runs, and the limit is 10,000.", source, files.count);
        succeeded = advise(reader->error, "Compare fewer, or merge those that are one run.");
    }
    for (uint32_t i = 0; succeeded && i < files.count; i++)
        succeeded = read_run(reader, source, side, files.at[i], &marks);
    free(marks.at);
    source_members_free(&files);
    return succeeded;
}

bool runs_read(struct diff *diff, const char *const sources[SIDES], const char *event,
               notice_list *notices, struct error *error)
{
    struct runs_reader reader = {.diff = diff, .event = event, .notices = notices, .error = error};
    if (!read_side(&reader, sources[SIDE_BEFORE], SIDE_BEFORE) ||
        !read_side(&reader, sources[SIDE_AFTER], SIDE_AFTER))
        return false;
    return !diff->has_timed_run ||
           (diff->runs[SIDE_BEFORE].count > 1 && diff->runs[SIDE_AFTER].count > 1) ||
           add_notice(&reader, "single-run",
                      "With a single timed run on a side, lapse cannot tell a change from noise. "
                      "Record each side with lapse run --repeat 10 -o FOLDER/.");
}
