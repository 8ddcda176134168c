#include "run/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define RUN_PREFIX "lapse-run-"
#define UNIQUE_PART "XXXXXX"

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

static void clear_abandoned_folders(const char *parent)
{
    DIR *listing = opendir(parent);
    for (const struct dirent *item; listing && (item = readdir(listing));) {
        struct stat folder;
        if (strncmp(item->d_name, RUN_PREFIX, strlen(RUN_PREFIX)) != 0 ||
            strlen(item->d_name) != strlen(RUN_PREFIX UNIQUE_PART))
            continue;
        int descriptor = open_folder(dirfd(listing), item->d_name);
        if (descriptor < 0)
            continue;
        if (fstat(descriptor, &folder) == 0 && folder.st_uid == geteuid() &&
            (folder.st_mode & 0777) == 0700 && flock(descriptor, LOCK_EX | LOCK_NB) == 0)
            remove_folder(dirfd(listing), item->d_name, descriptor);
        close(descriptor);
    }
    if (listing)
        closedir(listing);
}

static bool rename_folder(struct run_folder *folder, const char *prefix)
{
    char renamed[PATH_MAX];
    const char *name = strrchr(folder->path, '/');
    snprintf(renamed, sizeof renamed, "%.*s/%s%s", (int)(name - folder->path), folder->path, prefix,
             name + strlen(name) - strlen(UNIQUE_PART));
    if (renameat2(AT_FDCWD, folder->path, AT_FDCWD, renamed, RENAME_NOREPLACE) != 0)
        return false;
    memcpy(folder->path, renamed, sizeof renamed);
    return true;
}

static bool create_folder_in(struct run_folder *folder, const char *parent)
{
    if (!parent || parent[0] != '/')
        return false;
    clear_abandoned_folders(parent);
    snprintf(folder->path, sizeof folder->path, "%s/lapse-new-" UNIQUE_PART, parent);
    if (!mkdtemp(folder->path))
        return false;
    /* It gets the name that other runs look for only once it is locked. */
    folder->descriptor = open_folder(AT_FDCWD, folder->path);
    if (flock(folder->descriptor, LOCK_EX) == 0)
        rename_folder(folder, RUN_PREFIX);
    return true;
}

bool run_folder_create(struct run_folder *folder, struct error *error)
{
    if (create_folder_in(folder, "/dev/shm") || create_folder_in(folder, getenv("TMPDIR")) ||
        create_folder_in(folder, "/tmp"))
        return true;
    fail(error, "cannot create a folder for the profiles in /dev/shm, $TMPDIR or /tmp: %s.",
         strerror(errno));
    return advise(error, "Set TMPDIR to a folder that you can write to.");
}

void run_folder_remove(struct run_folder *folder)
{
    remove_folder(AT_FDCWD, folder->path, folder->descriptor);
    close(folder->descriptor);
}

void run_folder_keep(struct run_folder *folder)
{
    rename_folder(folder, "lapse-kept-");
    close(folder->descriptor);
}
