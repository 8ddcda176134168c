/* POSIX: telling whether a path leads through something that another user has planted. */
#include "os/posix/posix.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Not on the stack, which may be a signal handler's. */
struct path_walk {
    char path[OS_PATH_MAX];
    char target[OS_PATH_MAX];
    size_t start, end;       /* of the name that is being looked at */
    bool is_in_their_folder; /* one that another user made in a folder open to all */
};

static bool look_at_next_name(struct path_walk *walk, struct stat *entry)
{
    walk->start = walk->end + strspn(walk->path + walk->end, "/");
    walk->end = walk->start + strcspn(walk->path + walk->start, "/");
    memcpy(walk->target, walk->path, walk->end);
    walk->target[walk->end] = '\0';
    return walk->start < walk->end && lstat(walk->target, entry) == 0;
}

static bool name_is_planted(struct path_walk *walk, const struct stat *entry)
{
    struct stat folder;
    memcpy(walk->target, walk->path, walk->start);
    memcpy(walk->target + walk->start, ".", sizeof ".");
    bool is_theirs = entry->st_uid != geteuid() && entry->st_uid != 0;
    if (walk->is_in_their_folder && is_theirs && S_ISLNK(entry->st_mode))
        return true;
    if (stat(walk->target, &folder) != 0 || !(folder.st_mode & S_IWOTH))
        return false;
    is_theirs &= entry->st_uid != folder.st_uid;
    walk->is_in_their_folder |= is_theirs;
    /* A hard link does not say who made it. */
    return (S_ISREG(entry->st_mode) && entry->st_nlink > 1) ||
           (is_theirs && !S_ISDIR(entry->st_mode));
}

/* Puts a link's target in the place of its name. */
static bool follow_link(struct path_walk *walk)
{
    char *rest = walk->path + walk->end;
    char separator = *rest;
    *rest = '\0';
    ssize_t length = readlink(walk->path, walk->target, sizeof walk->target);
    *rest = separator;
    size_t start = walk->target[0] == '/' ? 0 : walk->start;
    if (length <= 0 || start + (size_t)length + strlen(rest) >= sizeof walk->path)
        return false;
    memmove(walk->path + start + length, rest, strlen(rest) + 1);
    memcpy(walk->path + start, walk->target, (size_t)length);
    walk->end = start;
    return true;
}

bool os_path_is_planted(const char *path)
{
    enum { MOST_LINKS = 40 };
    size_t length = strlen(path);
    struct path_walk *walk = length < OS_PATH_MAX ? os_private_memory(sizeof *walk) : NULL;
    if (!walk)
        return length < OS_PATH_MAX;
    memcpy(walk->path, path, length);
    bool is_planted = false;
    struct stat entry;
    for (int links = 0; !is_planted && look_at_next_name(walk, &entry);)
        is_planted = name_is_planted(walk, &entry) ||
                     (S_ISLNK(entry.st_mode) && (++links > MOST_LINKS || !follow_link(walk)));
    os_release_memory(walk, sizeof *walk);
    return is_planted;
}

int posix_create_file(const char *path)
{
    if (os_path_is_planted(path)) {
        errno = EACCES;
        return -1;
    }
    return open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
}
