#include "source/namespace.h"

#include "os/linux/proc.h"
#include "os/os.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* Its status lists its id in each pid namespace that it is in, and the innermost last. */
static bool calls_itself(const char *folder, uint32_t id, uint32_t own_id)
{
    char path[64];
    char status[8192];
    snprintf(path, sizeof path, "%s/%u/status", folder, id);
    read_system_file(path, status, sizeof status);
    char *line = strstr(status, "\nNSpid:\t");
    if (!line)
        return false;
    line[1 + strcspn(line + 1, "\n")] = '\0';
    return strtoul(strrchr(line, '\t'), NULL, 10) == own_id;
}

static bool is_in_namespace(uint32_t pid, uint64_t pid_namespace)
{
    char path[64];
    struct stat file;
    snprintf(path, sizeof path, "/proc/%u/ns/pid", pid);
    return stat(path, &file) == 0 && file.st_ino == pid_namespace;
}

/* With 0 for the namespace, any will do. */
static uint32_t find_in_folder(const char *folder, uint64_t pid_namespace, uint32_t own_id)
{
    uint32_t found = 0;
    DIR *listing = opendir(folder);
    for (const struct dirent *item; listing && !found && (item = readdir(listing));) {
        uint32_t id = (uint32_t)strtoul(item->d_name, NULL, 10);
        if (id != 0 && (pid_namespace == 0 || is_in_namespace(id, pid_namespace)) &&
            calls_itself(folder, id, own_id))
            found = id;
    }
    if (listing)
        closedir(listing);
    return found;
}

uint32_t namespace_find_writer(const struct region_header *header)
{
    uint64_t own = region_header_is_whole(header) ? header->pid_namespace : 0;
    if (own != 0 && header->facts.boot_id != os_boot_id())
        return 0;
    return own == 0 || own == os_pid_namespace() ? header->facts.pid
                                                 : find_in_folder("/proc", own, header->facts.pid);
}

uint32_t namespace_find_thread(uint32_t pid_here, uint32_t own_tid)
{
    char tasks[32];
    snprintf(tasks, sizeof tasks, "/proc/%u/task", pid_here);
    return calls_itself(tasks, own_tid, own_tid) ? own_tid : find_in_folder(tasks, 0, own_tid);
}
