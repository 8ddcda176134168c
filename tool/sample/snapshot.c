#include "sample/snapshot.h"

#include "os/os.h"
#include "os/posix/saving.h"
#include "profile/write.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

#define DRAFT_NAME ".draft"

static int create_file(int folder, const char *name)
{
    return openat(folder, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
}

struct snapshots snapshots_start(int folder, uint32_t pid)
{
    enum { FIRST_AFTER_NS = 250000000 };
    char name[32];
    struct snapshots snapshots = {folder, create_file(folder, DRAFT_NAME),
                                  .due_ns = os_now_ns() + FIRST_AFTER_NS};
    /* It gets the name that viewers look for only once it is locked. */
    flock(snapshots.ending, LOCK_EX);
    snprintf(name, sizeof name, ENDING_NAME_START "%u", pid);
    renameat(folder, DRAFT_NAME, folder, name);
    return snapshots;
}

bool snapshots_are_due(const struct snapshots *snapshots)
{
    return os_now_ns() >= snapshots->due_ns;
}

static bool write_profile(int descriptor, const struct profile *profile)
{
    void *bytes = NULL;
    size_t size;
    bool succeeded = profile->processes.count > 0 &&
                     profile_encode(profile, 0, profile->processes.count, &bytes, &size) == 0 &&
                     posix_write_all(descriptor, bytes, size) == 0;
    free(bytes);
    return succeeded;
}

void snapshots_save(struct snapshots *snapshots, const struct profile *profile, uint64_t began_ns)
{
    enum { PAUSE_PER_COST = 50, TIMES_AS_FREQUENT = 5 };
    int folder = snapshots->folder;
    int draft = create_file(folder, DRAFT_NAME);
    if (!write_profile(draft, profile) || renameat(folder, DRAFT_NAME, folder, SNAPSHOT_NAME) != 0)
        unlinkat(folder, DRAFT_NAME, 0);
    close(draft);
    uint64_t pause_ns = larger_of(NS_PER_SECOND, PAUSE_PER_COST * (os_now_ns() - began_ns));
    snapshots->due_ns = began_ns + pause_ns / (snapshots->are_frequent ? TIMES_AS_FREQUENT : 1);
}

void snapshots_end(struct snapshots *snapshots, const struct profile *profile)
{
    if (!profile)
        unlinkat(snapshots->folder, SNAPSHOT_NAME, 0);
    else if (!write_profile(snapshots->ending, profile))
        (void)!ftruncate(snapshots->ending, 0);
    close(snapshots->ending);
    *snapshots = (struct snapshots){-1, -1, .due_ns = UINT64_MAX};
}
