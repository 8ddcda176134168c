#include "source/members.h"

#include "sample/snapshot.h"
#include "source/importers.h"
#include "text/prefix.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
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

bool source_is_callgrind_name(const char *name)
{
    static const char start[] = "callgrind.out.";
    return strncmp(name, start, sizeof start - 1) == 0;
}

bool source_is_run_folder_name(const char *name)
{
    return begins_with(name, RUN_FOLDER_PREFIX) &&
           strlen(name) == strlen(RUN_FOLDER_PREFIX "XXXXXX");
}

bool source_is_folder(const char *source)
{
    struct stat entry;
    return stat(source, &entry) == 0 && S_ISDIR(entry.st_mode);
}

static bool is_saved_profile(const char *path)
{
    return source_is_profile_name(basename(path)) || strcmp(basename(path), SNAPSHOT_NAME) == 0 ||
           fnmatch("[!.]*.lapse.gz", basename(path), 0) == 0;
}

static bool is_run_folder(const char *path)
{
    struct stat entry;
    return source_is_run_folder_name(basename(path)) && lstat(path, &entry) == 0 &&
           S_ISDIR(entry.st_mode);
}

/* A file with one of the usual names is taken even if it is bad, so that it is not missed in
 * silence. */
static bool is_other_profile(const char *path)
{
    static const char *const names[] = {"*.folded", "*.folded.gz", "*.collapsed",
                                        "*.pprof",  "*.pb.gz",     "perf.data"};
    const char *name = basename(path);
    struct stat file;
    /* Valgrind leaves an empty file beside those that it writes for each thread. */
    if (source_is_callgrind_name(name))
        return stat(path, &file) != 0 || file.st_size > 0;
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (fnmatch(names[i], name, FNM_PERIOD) == 0)
            return true;
    return name[0] != '.' && importers_are_sure_of(path);
}

static bool add_member(struct source_members *files, const char *path, struct error *error)
{
    char **copy = ARRAY_ADD(*files);
    return (copy && (*copy = strdup(path))) || fail_for_memory(error);
}

static bool list_folder(const char *folder, bool (*is_wanted)(const char *path),
                        struct source_members *files, struct error *error)
{
    struct dirent **items;
    int count = scandir(folder, &items, NULL, versionsort);
    if (count < 0)
        return fail(error, "cannot open the folder %s: %s.", folder, strerror(errno));
    bool succeeded = true;
    for (int i = 0; i < count; i++) {
        char path[PATH_MAX + NAME_MAX + 1];
        snprintf(path, sizeof path, "%s%s%s", folder, folder[strlen(folder) - 1] == '/' ? "" : "/",
                 items[i]->d_name);
        succeeded = succeeded && (!is_wanted(path) || add_member(files, path, error));
        free(items[i]);
    }
    free(items);
    return succeeded;
}

bool source_list_profiles(const char *folder, struct source_members *files, struct error *error)
{
    struct source_members runs = {0};
    bool succeeded = list_folder(folder, is_saved_profile, files, error) &&
                     list_folder(folder, is_run_folder, &runs, error);
    /* One that cannot be listed is a member that cannot be read. */
    for (uint32_t i = 0; succeeded && i < runs.count; i++)
        succeeded =
            source_list_profiles(runs.at[i], files, error) || add_member(files, runs.at[i], error);
    source_members_free(&runs);
    return succeeded;
}

bool source_list(const char *source, struct source_members *files, struct error *error)
{
    if (!source_is_folder(source))
        return add_member(files, source, error);
    /* Beside saved profiles, other files are likely to hold the same figures again. */
    if (!source_list_profiles(source, files, error) ||
        (files->count == 0 && !list_folder(source, is_other_profile, files, error)))
        return false;
    if (files->count > 0)
        return true;
    fail(error, "the folder %s is empty of profiles: it has no *.lapse file, and none to import.",
         source);
    return advise(error,
                  "Run the program with LAPSE_DIR set to it; a profile appears at the first zone.");
}

void source_members_free(struct source_members *files)
{
    for (uint32_t i = 0; i < files->count; i++)
        free(files->at[i]);
    free(files->at);
}
