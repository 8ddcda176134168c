#include "source/members.h"

#include "callgrind/callgrind.h"
#include "profile/arithmetic.h"
#include "source/mapped.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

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

bool source_is_folder(const char *source)
{
    struct stat entry;
    return stat(source, &entry) == 0 && S_ISDIR(entry.st_mode);
}

bool source_blame_one_file(const char *folder, struct error *error)
{
    const struct error own = *error;
    return advise(error, "%s%sTo read the rest of %s, move that file out of it.", own.advice,
                  own.advice[0] ? " " : "", folder);
}

static bool add_entry(struct source_members *entries, const char *folder, const char *name,
                      struct error *error)
{
    struct mapped mapped;
    struct source_member *entry = ARRAY_ADD(*entries);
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
        return source_blame_one_file(folder, error);
    entry->start_wall_ns = mapped_header(&mapped)->facts.start_wall_ns;
    mapped_close(&mapped);
    return true;
}

static int oldest_first(const void *left, const void *right)
{
    const struct source_member *a = left;
    const struct source_member *b = right;
    int order = compare_numbers(a->start_wall_ns, b->start_wall_ns);
    return order ? order : strcmp(a->path, b->path);
}

static bool list_folder(const char *folder, bool (*is_wanted)(const char *name),
                        struct source_members *files, struct error *error)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return fail(error, "cannot open the folder %s: %s.", folder, strerror(errno));
    bool succeeded = true;
    for (const struct dirent *item; succeeded && (item = readdir(listing));)
        succeeded = !is_wanted(item->d_name) || add_entry(files, folder, item->d_name, error);
    closedir(listing);
    if (succeeded && files->count > 0)
        qsort(files->at, files->count, sizeof *files->at, oldest_first);
    return succeeded;
}

bool source_list_profiles(const char *folder, struct source_members *files, struct error *error)
{
    return list_folder(folder, source_is_profile_name, files, error);
}

bool source_list(const char *source, struct source_members *files, struct error *error)
{
    if (!source_is_folder(source)) {
        struct source_member *file = ARRAY_ADD(*files);
        return (file && (file->path = strdup(source))) || fail_for_memory(error);
    }
    /* Beside saved profiles, valgrind's files are likely to hold the same figures again. */
    if (!source_list_profiles(source, files, error) ||
        (files->count == 0 && !list_folder(source, is_callgrind_name, files, error)))
        return false;
    if (files->count > 0)
        return true;
    fail(error,
         "the folder %s is empty of profiles: it has no *.lapse file, and no callgrind.out.*.",
         source);
    return advise(error,
                  "Run the program with LAPSE_DIR set to it; a profile appears at the first zone.");
}

void source_members_free(struct source_members *files)
{
    for (uint32_t i = 0; i < files->count; i++)
        free(files->at[i].path);
    free(files->at);
}
