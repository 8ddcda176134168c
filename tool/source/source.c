#include "source/source.h"

#include "callgrind/callgrind.h"
#include "os/os.h"
#include "profile/arithmetic.h"
#include "profile/subtract.h"
#include "source/process.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct folder_entry {
    char *path;
    uint64_t start_wall_ns;
};

typedef ARRAY_OF(struct folder_entry) folder_entries;

bool source_is_profile_name(const char *name)
{
    /* Copying a folder on a Mac leaves a "._" file beside each real one. */
    const char *extension = strrchr(name, '.');
    return name[0] != '.' && extension && strcasecmp(extension, ".lapse") == 0;
}

static bool is_callgrind_name(const char *name)
{
    static const char start[] = "callgrind.out.";
    return strncmp(name, start, sizeof start - 1) == 0;
}

static bool is_folder(const char *source)
{
    struct stat entry;
    return stat(source, &entry) == 0 && S_ISDIR(entry.st_mode);
}

/* A number is a process, unless there is a file of that name. */
static bool open_file_or_process(const char *source, struct mapped *mapped, struct error *error)
{
    uint32_t pid;
    return process_parse_id(source, &pid) && access(source, F_OK) != 0
               ? process_open(mapped, pid, error)
               : mapped_open(mapped, source, source, error);
}

static bool read_file(const char *source, const struct callgrind_options *options,
                      struct profile *profile, struct error *error)
{
    struct mapped mapped;
    if (callgrind_recognises(source))
        return callgrind_read(source, options, profile, error);
    if (!open_file_or_process(source, &mapped, error))
        return false;
    bool succeeded = mapped_read(&mapped, profile, error);
    mapped_close(&mapped);
    if (!succeeded || !options->event)
        return succeeded;
    fail(error, "--event chooses among the events of a callgrind file, and %s is not one.", source);
    return advise(error, "Leave out --event.");
}

static bool blame_one_file(const char *folder, struct error *error)
{
    const struct error own = *error;
    return advise(error, "%s%sTo read the rest of %s, move that file out of it.", own.advice,
                  own.advice[0] ? " " : "", folder);
}

static bool add_entry(folder_entries *entries, const char *folder, const char *name,
                      struct error *error)
{
    struct mapped mapped;
    struct folder_entry *entry = ARRAY_ADD(*entries);
    const char *slash = folder[strlen(folder) - 1] == '/' ? "" : "/";
    if (!entry || asprintf(&entry->path, "%s%s%s", folder, slash, name) < 0)
        return fail_for_memory(error);
    if (callgrind_recognises(entry->path))
        return true;
    struct stat file;
    /* Valgrind leaves an empty file beside those that it writes for each thread. */
    if (is_callgrind_name(name) && stat(entry->path, &file) == 0 && file.st_size == 0) {
        free(entries->at[--entries->count].path);
        return true;
    }
    if (!mapped_open(&mapped, entry->path, entry->path, error))
        return blame_one_file(folder, error);
    entry->start_wall_ns = mapped_header(&mapped)->facts.start_wall_ns;
    mapped_close(&mapped);
    return true;
}

static int oldest_first(const void *left, const void *right)
{
    const struct folder_entry *a = left;
    const struct folder_entry *b = right;
    int order = compare_numbers(a->start_wall_ns, b->start_wall_ns);
    return order ? order : strcmp(a->path, b->path);
}

static bool read_folder(const char *folder, bool (*is_wanted)(const char *name),
                        const struct callgrind_options *options, struct profile *profile,
                        struct error *error)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return fail(error, "cannot open the folder %s: %s.", folder, strerror(errno));
    folder_entries entries = {NULL, 0, 0};
    bool succeeded = true;
    for (const struct dirent *item; succeeded && (item = readdir(listing));)
        succeeded = !is_wanted(item->d_name) || add_entry(&entries, folder, item->d_name, error);
    closedir(listing);
    if (succeeded && entries.count > 0)
        qsort(entries.at, entries.count, sizeof *entries.at, oldest_first);
    for (uint32_t i = 0; i < entries.count; i++) {
        succeeded = succeeded && (read_file(entries.at[i].path, options, profile, error) ||
                                  blame_one_file(folder, error));
        free(entries.at[i].path);
    }
    free(entries.at);
    return succeeded;
}

bool source_read_folder(const char *folder, struct profile *profile, struct error *error)
{
    return read_folder(folder, source_is_profile_name, &(struct callgrind_options){0}, profile,
                       error);
}

static bool check_that_figures_add_up(const char *folder, const struct profile *profile,
                                      struct error *error)
{
    const struct region_facts *first = NULL;
    for (uint32_t i = 0; i < profile->processes.count; i++) {
        const struct region_facts *facts = &profile->processes.at[i].facts;
        bool is_of_callgrind = facts->clock == CLOCK_KIND_CALLGRIND;
        /* A process that left no profile has no say. */
        if (!is_of_callgrind && facts->memory_limit == 0)
            continue;
        first = first ? first : facts;
        if (is_of_callgrind != (first->clock == CLOCK_KIND_CALLGRIND))
            fail(error, "the folder %s mixes profiles from callgrind with profiles of zones.",
                 folder);
        else if (strcmp(facts->unit, first->unit) != 0)
            fail(error, "the folder %s mixes units: %s and %s.", folder,
                 first->unit[0] ? first->unit : "ns", facts->unit[0] ? facts->unit : "ns");
        else
            continue;
        return advise(error,
                      "Their figures cannot be added. Keep each kind in a folder of its own.");
    }
    return true;
}

static bool read_source(const char *source, const struct callgrind_options *options,
                        struct profile *profile, struct error *error)
{
    if (!is_folder(source))
        return read_file(source, options, profile, error);
    /* Beside saved profiles, valgrind's files are likely to hold the same figures again. */
    if (!read_folder(source, source_is_profile_name, options, profile, error) ||
        (profile->processes.count == 0 &&
         !read_folder(source, is_callgrind_name, options, profile, error)))
        return false;
    if (profile->processes.count > 0)
        return check_that_figures_add_up(source, profile, error);
    fail(error,
         "the folder %s is empty of profiles: it has no *.lapse file, and no callgrind.out.*.",
         source);
    return advise(error,
                  "Run the program with LAPSE_DIR set to it; a profile appears at the first zone.");
}

bool source_read(const char *source, struct profile *profile, struct error *error)
{
    return source_read_event(source, NULL, profile, error);
}

bool source_read_event(const char *source, const char *event, struct profile *profile,
                       struct error *error)
{
    return read_source(source, &(struct callgrind_options){event, false}, profile, error);
}

bool source_read_with_costs(const char *source, const char *event, struct profile *profile,
                            struct error *error)
{
    return read_source(source, &(struct callgrind_options){event, true}, profile, error);
}

bool source_open_if_live(const char *source, struct mapped *mapped, struct error *error)
{
    mapped->bytes = NULL;
    if (is_folder(source) || callgrind_recognises(source))
        return true;
    if (!open_file_or_process(source, mapped, error))
        return false;
    if (!mapped_observe(mapped).is_running)
        mapped_close(mapped);
    return true;
}

bool source_read_stretch(const char *source, uint64_t ns, struct profile *profile,
                         struct error *error)
{
    enum { LOOK_EVERY_NS = 50000000 };
    struct mapped mapped;
    struct profile earlier = {0};
    if (!source_open_if_live(source, &mapped, error))
        return false;
    if (!mapped.bytes) {
        fail(error, "--for watches one running process, and %s is not one.", source);
        return advise(error, "Give a process id from `lapse ps`, or leave out --for.");
    }
    bool succeeded = mapped_read(&mapped, &earlier, error);
    uint64_t end_ns = os_now_ns() + ns;
    for (uint64_t left; succeeded && (left = ticks_since(end_ns, os_now_ns())) > 0 &&
                        os_shared_is_in_use(mapped.descriptor);)
        os_sleep_ns(smaller_of(left, LOOK_EVERY_NS));
    succeeded = succeeded && mapped_read(&mapped, profile, error);
    if (succeeded)
        profile_subtract(profile, &earlier);
    profile_free(&earlier);
    mapped_close(&mapped);
    return succeeded;
}
