#include "http/served.h"

#include "source/members.h"
#include "source/process.h"

#include <stdio.h>
#include <string.h>

static bool read_all_processes(struct profile *profile, bool only_of_time, struct error *error)
{
    struct process_walk walk;
    if (!process_walk_start(&walk, PROCESSES_WITH_ZONES, error))
        return false;
    while (process_walk_next(&walk, profile)) {
        uint32_t newest = profile->processes.count - 1;
        if (!only_of_time)
            profile_drop_timelines(&profile->processes.at[newest]);
        else if (profile->processes.at[newest].facts.unit[0])
            profile_keep_processes(profile, newest);
    }
    /* Nor can a page add the time of zones to that of samples. */
    if (only_of_time && profile->processes.count > 0)
        return true;
    if (!process_walk_start(&walk, PROCESSES_OF_SAMPLED_RUNS, error))
        return false;
    while (process_walk_next(&walk, profile))
        continue;
    return true;
}

/* A page adds processes up, so it cannot take those that count in units of their own. */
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
    served->changes = served->sampled.pid != 0 || served->mapped.bytes;
    return !served->changes || read_anew(served, &served->first, true, error);
}

bool served_open(struct served *served, struct error *error)
{
    served->changes = true;
    if (!served->source)
        return true;
    if (!served_open_if_running(served, error) ||
        (!served->changes && !read_anew(served, &served->first, true, error)))
        return false;
    served->changes |= source_is_folder(served->source);
    return true;
}

void served_close(struct served *served)
{
    for (size_t i = 0; i < MOST_VIEWERS; i++)
        profile_free(&served->readings[i].profile);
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

const struct profile *served_refresh(struct served *served, const char *viewer, struct error *error)
{
    struct profile profile = {0};
    bool is_own;
    if (!served->changes)
        return &served->first;
    if (!read_anew(served, &profile, true, error)) {
        profile_free(&profile);
        return NULL;
    }
    struct viewer_reading *reading = place_for(served, viewer, &is_own);
    profile_free(&reading->profile);
    *reading = (struct viewer_reading){.last_use = ++served->uses, .profile = profile};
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
