#include "run/folder.h"

#include "os/os.h"
#include "source/members.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define UNIQUE_PART "XXXXXX"
/* A file in the folder, and not a new name for it: its processes may still need the path. */
#define KEPT_MARK "kept"

static int open_folder(int parent, const char *name)
{
    return openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

static void remove_folder(int parent, const char *name, int descriptor);

/* The program may have made one. What it has mounted there is not the run's. */
static void remove_inner_folder(int parent, const char *name)
{
    struct statx inner;
    int descriptor = open_folder(parent, name);
    if (descriptor < 0)
        return;
    if (statx(descriptor, "", AT_EMPTY_PATH, 0, &inner) == 0 &&
        (inner.stx_attributes_mask & ~inner.stx_attributes & STATX_ATTR_MOUNT_ROOT))
        remove_folder(parent, name, descriptor);
    close(descriptor);
}

static void remove_folder(int parent, const char *name, int descriptor)
{
    DIR *listing = fdopendir(open_folder(descriptor, "."));
    for (const struct dirent *item; listing && (item = readdir(listing));)
        if (strcmp(item->d_name, ".") != 0 && strcmp(item->d_name, "..") != 0 &&
            unlinkat(descriptor, item->d_name, 0) != 0)
            remove_inner_folder(descriptor, item->d_name);
    if (listing)
        closedir(listing);
    unlinkat(parent, name, AT_REMOVEDIR);
}

bool run_folder_has_profiles(const struct run_folder *folder)
{
    struct source_members files = {0};
    bool has_them = source_list(folder->path, &files, &(struct error){0});
    source_members_free(&files);
    return has_them;
}

bool run_folder_is_recording(const struct run_folder *folder)
{
    struct source_members files = {0};
    bool is_recording = false;
    source_list_profiles(folder->path, &files, &(struct error){0});
    for (uint32_t i = 0; !is_recording && i < files.count; i++) {
        int descriptor = open(files.at[i], O_RDONLY | O_CLOEXEC | O_NONBLOCK);
        if (descriptor < 0)
            continue;
        is_recording = os_shared_is_in_use(descriptor);
        close(descriptor);
    }
    source_members_free(&files);
    return is_recording;
}

void run_folder_keep(struct run_folder *folder)
{
    folder->is_kept = true;
    mknodat(folder->descriptor, KEPT_MARK, S_IFREG | 0600, 0);
}

void run_folder_close(struct run_folder *folder)
{
    if (!folder->is_kept)
        remove_folder(AT_FDCWD, folder->path, folder->descriptor);
    close(folder->descriptor);
    folder->path[0] = '\0';
}

static bool is_abandoned(const struct run_folder *folder)
{
    struct stat entry;
    return fstat(folder->descriptor, &entry) == 0 && entry.st_uid == geteuid() &&
           (entry.st_mode & 0777) == 0700 && flock(folder->descriptor, LOCK_EX | LOCK_NB) == 0 &&
           faccessat(folder->descriptor, KEPT_MARK, F_OK, 0) != 0;
}

/* A program under valgrind writes its profile only as it ends, into a file that it made at first.
 */
static bool awaits_a_profile(const struct run_folder *folder)
{
    DIR *listing = opendir(folder->path);
    bool awaits = false;
    for (const struct dirent *item; listing && !awaits && (item = readdir(listing));)
        awaits = source_is_callgrind_name(item->d_name);
    if (listing)
        closedir(listing);
    return awaits;
}

static void clear_if_abandoned(const char *parent, const char *name)
{
    struct run_folder folder = {0};
    struct error note;
    snprintf(folder.path, sizeof folder.path, "%s/%s", parent, name);
    folder.descriptor = open_folder(AT_FDCWD, folder.path);
    if (folder.descriptor < 0)
        return;
    folder.is_kept = !is_abandoned(&folder);
    if (!folder.is_kept && (run_folder_has_profiles(&folder) || awaits_a_profile(&folder))) {
        run_folder_keep(&folder);
        fail(&note, "an earlier run was killed before it saved its profile, which is in %s.",
             folder.path);
        advise(&note, "`lapse report` reads that folder. Delete it when you are done.");
        error_print(&note);
    }
    run_folder_close(&folder);
}

enum { PARENTS = 3 };

/* Where a run's folder may be, the best first. It may be NULL. */
static const char *parent_folder(size_t choice)
{
    const char *parents[PARENTS] = {"/dev/shm", getenv("TMPDIR"), "/tmp"};
    return parents[choice] && parents[choice][0] == '/' ? parents[choice] : NULL;
}

static bool create_folder_in(struct run_folder *folder, const char *parent)
{
    char named[PATH_MAX];
    if (!parent)
        return false;
    snprintf(folder->path, sizeof folder->path, "%s/lapse-new-" UNIQUE_PART, parent);
    if (!mkdtemp(folder->path)) {
        folder->path[0] = '\0';
        return false;
    }
    /* It gets the name that other runs look for only once it is locked. */
    folder->descriptor = open_folder(AT_FDCWD, folder->path);
    flock(folder->descriptor, LOCK_EX);
    snprintf(named, sizeof named, "%s/" RUN_FOLDER_PREFIX "%s", parent,
             folder->path + strlen(folder->path) - strlen(UNIQUE_PART));
    if (rename(folder->path, named) == 0)
        memcpy(folder->path, named, sizeof named);
    return true;
}

bool run_folder_create(struct run_folder *folder, const char *users_folder, struct error *error)
{
    char whole[PATH_MAX];
    folder->is_kept = false;
    folder->is_in_users_folder = users_folder && !os_path_is_planted(users_folder) &&
                                 create_folder_in(folder, realpath(users_folder, whole));
    bool is_created = folder->is_in_users_folder;
    for (size_t i = 0; !is_created && i < PARENTS; i++)
        is_created = create_folder_in(folder, parent_folder(i));
    if (is_created)
        return true;
    fail(error, "cannot create a folder for the profiles in /dev/shm, $TMPDIR or /tmp: %s.",
         strerror(errno));
    return advise(error, "Set TMPDIR to a folder that you can write to.");
}

void run_folder_clear_abandoned(void)
{
    const char *parent = NULL;
    for (size_t i = 0; i < PARENTS && !(parent && access(parent, W_OK) == 0); i++)
        parent = parent_folder(i);
    DIR *listing = opendir(parent);
    for (const struct dirent *item; listing && (item = readdir(listing));)
        if (source_is_run_folder_name(item->d_name))
            clear_if_abandoned(parent, item->d_name);
    if (listing)
        closedir(listing);
}
