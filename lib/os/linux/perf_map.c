#include "os/perf_map.h"

#ifdef __linux__

#include "os/os.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef __ANDROID__
#define PERF_MAP_FOLDER "/data/local/tmp"
#else
#define PERF_MAP_FOLDER "/tmp"
#endif

/* It keeps no descriptor, which the host could close. The folder is shared, so it trusts no file
 * there. */
int os_add_to_perf_map(const char *line, uint64_t start_wall_ns)
{
    char path[64];
    struct stat file;
    struct os_held_signals held;
    snprintf(path, sizeof path, PERF_MAP_FOLDER "/perf-%u.map", os_pid());
    os_hold_write_signals(&held);
    int descriptor =
        open(path, O_WRONLY | O_APPEND | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0600);
    int error = descriptor < 0 || fstat(descriptor, &file) != 0                           ? errno
                : S_ISREG(file.st_mode) && file.st_uid == geteuid() && file.st_nlink == 1 ? 0
                                                                                          : EEXIST;
    if (error == 0 && ((os_file_changed_ns(path) + NS_PER_SECOND < start_wall_ns &&
                        ftruncate(descriptor, 0) != 0) ||
                       write(descriptor, line, strlen(line)) < 0))
        error = errno;
    if (descriptor >= 0)
        close(descriptor);
    os_release_write_signals(&held);
    return error;
}

#endif
