#include "source/members.h"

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

bool source_is_callgrind_name(const char *name)
{
    static const char start[] = "callgrind.out.";
    return strncmp(name, start, sizeof start - 1) == 0;
}

bool source_is_run_folder_name(const char *name)
{
    return strncmp(name, RUN_FOLDER_PREFIX, strlen(RUN_FOLDER_PREFIX)) == 0 &&
           strlen(name) == strlen(RUN_FOLDER_PREFIX "XXXXXX");
}

bool source_is_folder(const char *source)
{
    struct stat entry;
    return stat(source, &entry) == 0 && S_ISDIR(entry.st_mode);
}

static bool add_entry(struct source_members *files, const char *folder, const char *name)
{
    char *path;
    struct stat file;
    if (asprintf(&path, "%s%s%s", folder, folder[strlen(folder) - 1] == '/' ? "" : "/", name) < 0)
        return false;
    /* Valgrind leaves an empty file beside those that it writes for each thread. */
    bool is_stub = source_is_callgrind_name(name) && stat(path, &file) == 0 && file.st_size == 0;
    if (!is_stub && ARRAY_APPEND(*files, path))
        return true;
    free(path);
    return is_stub;
}

static bool list_folder(const char *folder, bool (*is_wanted)(const char *name),
                        struct source_members *files, struct error *error)
{
    struct dirent **items;
    int count = scandir(folder, &items, NULL, versionsort);
    if (count < 0)
        return fail(error, "cannot open the folder %s: %s.", folder, strerror(errno));
    bool succeeded = true;
    for (int i = 0; i < count; i++) {
        succeeded &= !is_wanted(items[i]->d_name) || add_entry(files, folder, items[i]->d_name);
        free(items[i]);
    }
    free(items);
    return succeeded || fail_for_memory(error);
}

bool source_list_profiles(const char *folder, struct source_members *files, struct error *error)
{
    struct source_members runs = {0};
    bool succeeded = list_folder(folder, source_is_profile_name, files, error) &&
                     list_folder(folder, source_is_run_folder_name, &runs, error);
    for (uint32_t i = 0; succeeded && i < runs.count; i++) {
        struct stat entry;
        if (lstat(runs.at[i], &entry) != 0 || !S_ISDIR(entry.st_mode) ||
            source_list_profiles(runs.at[i], files, error))
            continue;
        /* One that cannot be listed is a member that cannot be read. */
        succeeded = add_entry(files, folder, basename(runs.at[i])) || fail_for_memory(error);
    }
    source_members_free(&runs);
    return succeeded;
}

bool source_list(const char *source, struct source_members *files, struct error *error)
{
    if (!source_is_folder(source)) {
        char **path = ARRAY_ADD(*files);
        return (path && (*path = strdup(source))) || fail_for_memory(error);
    }
    /* Beside saved profiles, valgrind's files are likely to hold the same figures again. */
    if (!source_list_profiles(source, files, error) ||
        (files->count == 0 && !list_folder(source, source_is_callgrind_name, files, error)))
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
        free(files->at[i]);
    free(files->at);
}
