#include "http/served.h"

#include "source/process.h"
#include "source/source.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

/* A process that ends or cannot be read just now is left out, as if it were not there. */
static bool read_all_processes(struct profile *profile, bool only_of_time, struct error *error)
{
    DIR *listing = opendir("/proc");
    if (!listing)
        return fail(error, "cannot list the processes in /proc: %s.", strerror(errno));
    for (const struct dirent *item; (item = readdir(listing));) {
        struct mapped mapped;
        struct error ignored;
        uint32_t pid;
        if (!process_parse_id(item->d_name, &pid) || !process_open(&mapped, pid, &ignored))
            continue;
        uint32_t count = profile->processes.count;
        if (mapped_read(&mapped, profile, &ignored) && profile->processes.count > count) {
            const struct region_facts *facts = &profile->processes.at[count].facts;
            if (only_of_time && facts->unit[0])
                profile_keep_processes(profile, count);
            else if (!only_of_time)
                profile_drop_timelines(&profile->processes.at[count]);
        }
        mapped_close(&mapped);
    }
    closedir(listing);
    return true;
}

/* A page adds processes up, so it cannot take those that count in units of their own. */
static bool read_anew(struct served *served, struct profile *profile, bool is_for_page,
                      struct error *error)
{
    if (!served->source)
        return read_all_processes(profile, is_for_page, error);
    return served->mapped.bytes ? mapped_read(&served->mapped, profile, error)
                                : source_read_event(served->source, served->event, profile, error);
}

bool served_open(struct served *served, struct error *error)
{
    struct stat entry;
    served->changes = true;
    if (!served->source)
        return true;
    if ((!served->event && !source_open_if_live(served->source, &served->mapped, error)) ||
        !read_anew(served, &served->first, true, error))
        return false;
    served->changes =
        served->mapped.bytes || (stat(served->source, &entry) == 0 && S_ISDIR(entry.st_mode));
    return true;
}

void served_close(struct served *served)
{
    for (size_t i = 0; i < MOST_VIEWERS; i++)
        profile_free(&served->readings[i].profile);
    profile_free(&served->first);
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
