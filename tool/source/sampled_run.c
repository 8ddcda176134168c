#include "source/sampled_run.h"

#include "os/linux/proc.h"
#include "os/os.h"
#include "sample/snapshot.h"
#include "sample/sources/running.h"
#include "source/namespace.h"
#include "text/prefix.h"

#include <dirent.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>

/* Other programs may have too many descriptors to look through. */
static bool may_be_lapse(uint32_t pid)
{
    char path[32];
    char name[32];
    char own_name[32];
    snprintf(path, sizeof path, "/proc/%u/comm", pid);
    read_system_file(path, name, sizeof name);
    read_system_file("/proc/self/comm", own_name, sizeof own_name);
    return strstr(name, "lapse") || strcmp(name, own_name) == 0;
}

static bool open_if_ending(struct sampled_run *run, int descriptors, const char *number)
{
    char target[PATH_MAX] = "";
    char folder[PATH_MAX + 32];
    char *name = readlinkat(descriptors, number, target, sizeof target - 1) > 0
                     ? strrchr(target, '/')
                     : NULL;
    struct stat link;
    /* A viewer has it open too, but only for reading. */
    if (!name || !begins_with(name + 1, ENDING_NAME_START) ||
        fstatat(descriptors, number, &link, AT_SYMLINK_NOFOLLOW) != 0 || !(link.st_mode & S_IWUSR))
        return false;
    run->program = (uint32_t)strtoul(name + 1 + strlen(ENDING_NAME_START), NULL, 10);
    snprintf(folder, sizeof folder, "/proc/%u/root%.*s", run->launcher, (int)(name - target),
             target);
    run->folder = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    run->ending = openat(descriptors, number, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (run->folder >= 0 && run->ending >= 0)
        return true;
    sampled_run_close(run);
    return false;
}

static bool open_if_launcher(struct sampled_run *run, uint32_t pid)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/%u/fd", pid);
    DIR *listing = may_be_lapse(pid) ? opendir(path) : NULL;
    bool is_found = false;
    *run = (struct sampled_run){.launcher = pid};
    for (const struct dirent *item; listing && !is_found && (item = readdir(listing));)
        is_found = open_if_ending(run, dirfd(listing), item->d_name);
    if (listing)
        closedir(listing);
    return is_found;
}

bool sampled_run_find(struct sampled_run *run, uint32_t pid)
{
    for (; pid != 0; pid = running_parent(pid))
        if (open_if_launcher(run, pid))
            return true;
    return false;
}

bool sampled_run_means(uint32_t pid_there, uint32_t pid)
{
    return pid_there == pid || namespace_find_thread(pid, pid_there) == pid;
}

bool sampled_run_find_by_program(struct sampled_run *run, uint32_t pid)
{
    if (!open_if_launcher(run, running_parent(pid)))
        return false;
    if (sampled_run_means(run->program, pid))
        return true;
    sampled_run_close(run);
    return false;
}

static bool fetch_file(struct sampled_run *run, int descriptor, struct encoded_profile *latest)
{
    struct stat file;
    if (fstat(descriptor, &file) != 0 || file.st_size == 0)
        return false;
    uint64_t written_ns =
        (uint64_t)file.st_mtim.tv_sec * NS_PER_SECOND + (uint64_t)file.st_mtim.tv_nsec;
    size_t size = (size_t)file.st_size;
    void *bytes = written_ns != run->fetched_ns || run->has_ended ? malloc(size) : NULL;
    if (!bytes || pread(descriptor, bytes, size, 0) != file.st_size) {
        free(bytes);
        return false;
    }
    free(latest->bytes);
    *latest = (struct encoded_profile){bytes, size};
    run->fetched_ns = written_ns;
    return true;
}

bool sampled_run_fetch(struct sampled_run *run, struct encoded_profile *latest)
{
    if (run->has_ended)
        return false;
    run->has_ended = flock(run->ending, LOCK_SH | LOCK_NB) == 0;
    if (run->has_ended && fetch_file(run, run->ending, latest))
        return true;
    int snapshot = openat(run->folder, SNAPSHOT_NAME, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    bool is_new = fetch_file(run, snapshot, latest);
    close(snapshot);
    return is_new;
}

void sampled_run_close(struct sampled_run *run)
{
    close(run->folder);
    close(run->ending);
}
