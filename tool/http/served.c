#include "http/served.h"

#include "analysis/zone_match.h"
#include "source/members.h"
#include "source/process.h"

#include <stdio.h>
#include <string.h>

static bool add_processes(struct profile *profile, unsigned sort, bool only_of_time,
                          struct error *error)
{
    struct process_walk walk;
    if (!process_walk_start(&walk, sort, error))
        return false;
    while (process_walk_next(&walk, profile)) {
        uint32_t newest = profile->processes.count - 1;
        if (!only_of_time)
            profile_drop_timelines(&profile->processes.at[newest]);
        else if (profile->processes.at[newest].facts.unit[0])
            profile_keep_processes(profile, newest);
    }
    return true;
}

/* A page adds processes up. So it takes none that count in units of their own, and sampled ones
 * only if none has zones. */
static bool read_all_processes(struct profile *profile, bool is_for_page, struct error *error)
{
    return add_processes(profile, PROCESSES_WITH_ZONES, is_for_page, error) &&
           ((is_for_page && profile->processes.count > 0) ||
            add_processes(profile, PROCESSES_OF_SAMPLED_RUNS, is_for_page, error));
}

static bool read_anew(struct served *served, struct profile *profile, bool is_for_page,
                      struct error *error)
{
    if (!served->source)
        return read_all_processes(profile, is_for_page, error);
    if (served->sampled.pid != 0)
        return sampled_update(&served->sampled, error) &&
               sampled_read(&served->sampled, profile, error) &&
               source_choose_measure(served->source, served->options, profile, error);
    /* A scrape must not fail because a folder is empty, or holds another unit or a bad file. */
    bool is_lenient = !is_for_page && process_is_recorded(served->first.processes.at);
    if (!served->mapped.bytes && !is_lenient)
        return source_read(served->source, served->options, profile, error);
    return (served->mapped.bytes
                ? mapped_read(&served->mapped, profile, error)
                : source_read_folder(served->source, profile, &served->unread, error)) &&
           source_choose_measure(served->source, served->options, profile, error);
}

bool served_open_if_running(struct served *served, struct error *error)
{
    if (!source_open_if_sampled(served->source, served->options.rate, &served->sampled, error) ||
        (served->sampled.pid == 0 && !source_open_if_live(served->source, &served->mapped, error)))
        return false;
    served->changes = served->has_run = served->sampled.pid != 0 || served->mapped.bytes;
    return !served->changes || read_anew(served, &served->first, true, error);
}

bool served_open(struct served *served, struct error *error)
{
    served->changes = true;
    if (!served->source)
        return true;
    if (!served_open_if_running(served, error))
        return false;
    if (served->changes)
        return true;
    struct source_options options = served->options;
    options.trace = &served->trace;
    bool succeeded = source_read(served->source, options, &served->first, error);
    /* Traces are too large to open again and again. */
    served->changes = source_is_folder(served->source) && served->trace.tracks.count == 0;
    return succeeded;
}

void served_close(struct served *served)
{
    for (size_t i = 0; i < MOST_VIEWERS; i++)
        profile_free(&served->readings[i].profile);
    trace_free(&served->trace);
    profile_free(&served->first);
    sampled_close(&served->sampled);
    if (served->mapped.bytes)
        mapped_close(&served->mapped);
}

const struct profile *served_read(struct served *served, struct profile *scratch,
                                  struct error *error)
{
    if (!served->changes)
        return &served->first;
    return read_anew(served, scratch, false, error) ? scratch : NULL;
}

/* The viewer's own, or else the one that has gone unused for longest. */
static struct viewer_reading *place_for(struct served *served, const char *viewer, bool *is_own)
{
    struct viewer_reading *oldest = &served->readings[0];
    for (size_t i = 0; i < MOST_VIEWERS; i++) {
        struct viewer_reading *reading = &served->readings[i];
        *is_own = reading->last_use > 0 &&
                  strncmp(reading->viewer, viewer, sizeof reading->viewer - 1) == 0;
        if (*is_own)
            return reading;
        oldest = reading->last_use < oldest->last_use ? reading : oldest;
    }
    return oldest;
}

/* Any process will do for a pid of 0. */
static const struct profile_process *find_process(const struct profile *profile, uint32_t pid)
{
    for (uint32_t i = 0; i < profile->processes.count; i++)
        if (pid == 0 || profile->processes.at[i].facts.pid == pid)
            return &profile->processes.at[i];
    return NULL;
}

static bool has_running_process(const struct profile *profile)
{
    for (uint32_t i = 0; i < profile->processes.count; i++)
        if (profile->processes.at[i].state == PROCESS_RUNNING)
            return true;
    return false;
}

static void note_ends(struct profile *last, const struct profile *present)
{
    for (uint32_t i = 0; i < last->processes.count; i++) {
        struct profile_process *process = &last->processes.at[i];
        if (process->state == PROCESS_RUNNING && !find_process(present, process->facts.pid))
            process->state = PROCESS_UNKNOWN;
    }
}

const struct profile *served_refresh(struct served *served, const char *viewer, uint32_t followed,
                                     struct error *error)
{
    struct profile profile = {0};
    bool is_own;
    if (!served->changes)
        return &served->first;
    struct viewer_reading *reading = place_for(served, viewer, &is_own);
    const struct profile_process *last =
        is_own && !served->source ? find_process(&reading->profile, followed) : NULL;
    /* A program with zones that starts meanwhile must not hide the sampled one. */
    bool succeeded = last && followed != 0 && !process_is_recorded(last)
                         ? add_processes(&profile, PROCESSES_OF_SAMPLED_RUNS, true, error)
                         : read_anew(served, &profile, true, error);
    if (!succeeded ||
        (served->is_compared && !zone_match_join(&profile) && !fail_for_memory(error))) {
        profile_free(&profile);
        return NULL;
    }
    served->has_run |= has_running_process(&profile);
    if (last && !find_process(&profile, followed)) {
        note_ends(&reading->profile, &profile);
        profile_free(&profile);
    } else {
        profile_free(&reading->profile);
        reading->profile = profile;
    }
    reading->last_use = ++served->uses;
    snprintf(reading->viewer, sizeof reading->viewer, "%s", viewer);
    return &reading->profile;
}

const struct profile *served_recall(struct served *served, const char *viewer)
{
    bool is_own;
    if (!served->changes)
        return &served->first;
    struct viewer_reading *reading = place_for(served, viewer, &is_own);
    if (!is_own)
        return NULL;
    reading->last_use = ++served->uses;
    return &reading->profile;
}
