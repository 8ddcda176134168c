/* POSIX: who and where this process is. */
#include "os/posix/posix.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

uint32_t os_pid(void)
{
    return (uint32_t)getpid();
}

uint64_t os_random(void)
{
    uint64_t random = 0;
    posix_fill_random(&random, sizeof random);
    /* Early in boot there is no entropy yet. */
    return random ^ (os_wall_ns() * 0x9e3779b97f4a7c15u) ^ os_pid();
}

void os_host_name(char *name, size_t size)
{
    struct utsname system;
    snprintf(name, size, "%.*s", (int)size - 1, uname(&system) >= 0 ? system.nodename : "");
}

bool os_absolute_path(const char *path, char absolute[OS_PATH_MAX])
{
    size_t used = 0;
    if (path[0] != '/' && getcwd(absolute, OS_PATH_MAX - 1)) {
        used = strlen(absolute);
        absolute[used++] = '/';
    }
    return (size_t)snprintf(absolute + used, OS_PATH_MAX - used, "%s", path) < OS_PATH_MAX - used;
}

bool os_matches_glob(const char *glob, const char *text)
{
    return fnmatch(glob, text, 0) == 0;
}
