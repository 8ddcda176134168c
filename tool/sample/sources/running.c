#include "sample/sources/running.h"

#include "os/linux/proc.h"
#include "os/os.h"

#include <dirent.h>
#include <stdlib.h>
#include <time.h>

static bool list_ids(const char *folder, task_ids *ids)
{
    DIR *listing = opendir(folder);
    bool succeeded = true;
    ids->count = 0;
    for (const struct dirent *item; listing && succeeded && (item = readdir(listing));) {
        uint32_t id = (uint32_t)strtoul(item->d_name, NULL, 10);
        succeeded = id == 0 || ARRAY_APPEND(*ids, id);
    }
    if (listing)
        closedir(listing);
    return succeeded;
}

bool running_list_threads(uint32_t pid, task_ids *threads)
{
    char folder[32];
    snprintf(folder, sizeof folder, "/proc/%u/task", pid);
    return list_ids(folder, threads);
}

/* As proc(5) numbers them. */
enum { STAT_PARENT = 4, STAT_FLAGS = 9 };
enum { STAT_USER = 14, STAT_KERNEL, STAT_CHILD_USER, STAT_CHILD_KERNEL, STATS };

static bool read_stat(uint32_t pid, uint64_t fields[STATS])
{
    char path[32];
    char text[512];
    snprintf(path, sizeof path, "/proc/%u/stat", pid);
    read_system_file(path, text, sizeof text);
    char *rest = strrchr(text, ')');
    if (!rest)
        return false;
    rest += strlen(") S");
    for (int i = STAT_PARENT; i < STATS; i++)
        fields[i] = strtoull(rest, &rest, 10);
    return true;
}

uint32_t running_parent(uint32_t pid)
{
    uint64_t fields[STATS];
    return read_stat(pid, fields) ? (uint32_t)fields[STAT_PARENT] : 0;
}

bool running_is_of_kernel(uint32_t pid)
{
    enum { PF_KTHREAD = 0x00200000 }; /* from the kernel's sched.h, which proc(5) refers to */
    uint64_t fields[STATS];
    return read_stat(pid, fields) && (fields[STAT_FLAGS] & PF_KTHREAD) != 0;
}

uint32_t running_process_of_thread(uint32_t tid)
{
    char path[32];
    char text[512];
    snprintf(path, sizeof path, "/proc/%u/status", tid);
    read_system_file(path, text, sizeof text);
    const char *line = strstr(text, "\nTgid:");
    return line ? (uint32_t)strtoul(line + strlen("\nTgid:"), NULL, 10) : 0;
}

bool running_list_children(uint32_t pid, task_ids *children)
{
    bool succeeded = list_ids("/proc", children);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < children->count; i++)
        if (running_parent(children->at[i]) == pid)
            children->at[kept++] = children->at[i];
    children->count = kept;
    return succeeded;
}

bool running_account(uint32_t pid, struct process_account *account)
{
    uint64_t tick_ns = NS_PER_SECOND / (uint64_t)sysconf(_SC_CLK_TCK);
    uint64_t fields[STATS];
    clockid_t clock;
    struct timespec sum;
    /* The clock is exact, and the fields are rounded down to a tick. */
    if (!read_stat(pid, fields) || clock_getcpuclockid((pid_t)pid, &clock) != 0 ||
        clock_gettime(clock, &sum) != 0)
        return false;
    uint64_t sum_ns = (uint64_t)sum.tv_sec * NS_PER_SECOND + (uint64_t)sum.tv_nsec;
    uint64_t kernel_ns = fields[STAT_KERNEL] * tick_ns;
    *account = (struct process_account){
        {ticks_since(sum_ns, kernel_ns), kernel_ns},
        {fields[STAT_CHILD_USER] * tick_ns, fields[STAT_CHILD_KERNEL] * tick_ns}};
    return true;
}

void running_tell_thread(struct tracker *tracker, uint32_t pid, uint32_t tid)
{
    char path[64];
    char name[2 * TASK_NAME_SIZE];
    char command[4096];
    snprintf(path, sizeof path, "/proc/%u/task/%u/comm", pid, tid);
    size_t length = read_system_file(path, name, sizeof name);
    name[length - (length > 0)] = '\0';
    tracker_begin(tracker, pid, tid, 0, os_now_ns());
    tracker_rename(tracker, tid, name);
    tracker_count_from_now(tracker, tid);
    if (tid != pid)
        return;
    snprintf(path, sizeof path, "/proc/%u/cmdline", pid);
    length = read_system_file(path, command, sizeof command);
    tracker_set_title(tracker, pid,
                      length > 0 ? (struct text){command, length}
                                 : (struct text){name, strlen(name) + 1});
}

/* A line reads "START-END r-xp OFFSET DEVICE INODE   NAME". */
static void tell_mapping(struct tracker *tracker, struct tracked_process *process, uint32_t tid,
                         char *line)
{
    struct code_mapping mapping = {.start = strtoull(line, &line, 16)};
    mapping.end = strtoull(line + 1, &line, 16);
    if (line[strlen(" r-")] != 'x')
        return;
    mapping.file_offset = strtoull(line + strlen(" r-xp"), &line, 16);
    uint64_t inode = strtoull(line + 1 + strcspn(line + 1, " "), &line, 10);
    char *name = line + strspn(line, " ");
    name[strcspn(name, "\n")] = '\0';
    /* The file is sought through this thread, as the first one may have ended. */
    mapping.module = modules_load(
        &tracker->modules,
        (struct sought_binary){.path = name, .build_id = "", .pid = tid, .inode = inode});
    builder_has_memory(&tracker->builder,
                       mapping.module && address_space_map(&process->space, mapping));
}

bool running_tell_mappings(struct tracker *tracker, uint32_t pid, uint32_t tid)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%u/task/%u/maps", pid, tid);
    struct tracked_process *process = tasks_find_process(&tracker->tasks, pid);
    FILE *maps = process ? fopen(path, "re") : NULL;
    char *line = NULL;
    bool has_any = false;
    for (size_t room = 0; maps && getline(&line, &room, maps) > 0; has_any = true)
        tell_mapping(tracker, process, tid, line);
    free(line);
    if (maps)
        fclose(maps);
    return has_any;
}
