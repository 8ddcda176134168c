#include "source/source.h"

#include "profile/arithmetic.h"
#include "source/mapped.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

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

static bool read_file(const char *path, struct profile *profile, struct error *error)
{
    struct mapped mapped;
    if (!mapped_open(&mapped, path, path, error))
        return false;
    bool succeeded = mapped_read(&mapped, profile, error);
    mapped_close(&mapped);
    return succeeded;
}

static bool add_entry(folder_entries *entries, const char *folder, const char *name,
                      struct error *error)
{
    struct mapped mapped;
    struct folder_entry *entry = ARRAY_ADD(*entries);
    const char *slash = folder[strlen(folder) - 1] == '/' ? "" : "/";
    if (!entry || asprintf(&entry->path, "%s%s%s", folder, slash, name) < 0)
        return fail_for_memory(error);
    if (!mapped_open(&mapped, entry->path, entry->path, error))
        return false;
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

bool source_read_folder(const char *folder, struct profile *profile, struct error *error)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return fail(error, "cannot open the folder %s: %s.", folder, strerror(errno));
    folder_entries entries = {NULL, 0, 0};
    bool succeeded = true;
    for (const struct dirent *item; succeeded && (item = readdir(listing));)
        succeeded = !source_is_profile_name(item->d_name) ||
                    add_entry(&entries, folder, item->d_name, error);
    closedir(listing);
    if (succeeded && entries.count > 0)
        qsort(entries.at, entries.count, sizeof *entries.at, oldest_first);
    for (uint32_t i = 0; i < entries.count; i++) {
        succeeded = succeeded && read_file(entries.at[i].path, profile, error);
        free(entries.at[i].path);
    }
    free(entries.at);
    return succeeded;
}

bool source_read(const char *source, struct profile *profile, struct error *error)
{
    struct stat entry;
    if (stat(source, &entry) != 0 || !S_ISDIR(entry.st_mode))
        return read_file(source, profile, error);
    if (!source_read_folder(source, profile, error))
        return false;
    if (profile->processes.count > 0)
        return true;
    fail(error, "the folder %s is empty of profiles: it has no *.lapse file.", source);
    return advise(error,
                  "Run the program with LAPSE_DIR set to it; a profile appears at the first zone.");
}
