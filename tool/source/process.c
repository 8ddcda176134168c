#include "source/process.h"

#include "os/linux/proc.h"
#include "os/os.h"
#include "sample/sources/running.h"
#include "source/sampled_run.h"
#include "text/quantity.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* A region as /proc/PID/maps lists it. */
struct mapping {
    char range[40];
    char path[OS_PATH_MAX];
    unsigned long long inode;
};

bool process_parse_id(const char *text, uint32_t *pid)
{
    char *end;
    long long number = strtoll(text, &end, 10);
    *pid = (uint32_t)number;
    return end != text && *end == '\0' && number > 0 && number <= INT32_MAX;
}

static bool is_region_path(const char *path)
{
    const char *extension = strrchr(path, '.');
    return strcmp(path, "/memfd:" OS_SHARED_NAME " (deleted)") == 0 ||
           (extension &&
            (strcmp(extension, ".lapse") == 0 || strcmp(extension, ".lapse (deleted)") == 0));
}

/* Returns 0 or an errno value: ENODATA if it has no region, and ESRCH if it has no memory left. */
static int find_mapping(const char *task, struct mapping *mapping)
{
    char line[OS_PATH_MAX + 128];
    snprintf(line, sizeof line, "%s/maps", task);
    FILE *maps = fopen(line, "re");
    int result = ESRCH;
    if (!maps)
        return errno;
    while (result != 0 && fgets(line, sizeof line, maps)) {
        char inode[24];
        result = ENODATA;
        /* Only a writer maps it for writing. */
        if (sscanf(line, "%39s rw-s %*s %*s %23s %4095[^\n]", mapping->range, inode,
                   mapping->path) == 3 &&
            is_region_path(mapping->path)) {
            mapping->inode = strtoull(inode, NULL, 10);
            result = 0;
        }
    }
    fclose(maps);
    return result;
}

/* Once the main thread has ended, only the others' folders show the process's memory. */
static int find_mapping_in_process(uint32_t pid, char task[64], struct mapping *mapping)
{
    snprintf(task, 64, "/proc/%u", pid);
    int result = find_mapping(task, mapping);
    char tasks[64];
    snprintf(tasks, sizeof tasks, "/proc/%u/task", pid);
    DIR *listing = result == ESRCH ? opendir(tasks) : NULL;
    for (const struct dirent *item; listing && result == ESRCH && (item = readdir(listing));) {
        uint32_t tid;
        if (process_parse_id(item->d_name, &tid)) {
            snprintf(task, 64, "/proc/%u/task/%u", pid, tid);
            result = find_mapping(task, mapping);
        }
    }
    if (listing)
        closedir(listing);
    return result;
}

static bool is_mapped_file(const char *path, const struct mapping *mapping)
{
    struct stat file;
    return stat(path, &file) == 0 && S_ISREG(file.st_mode) && file.st_ino == mapping->inode;
}

/* The ways in are its file, the descriptor that it keeps, and for root the mapping itself. */
static bool find_way_in(const char *task, const struct mapping *mapping, char *path, size_t size)
{
    snprintf(path, size, "%s/root%s", task, mapping->path);
    if (is_mapped_file(path, mapping))
        return true;
    snprintf(path, size, "%s/fd", task);
    DIR *listing = opendir(path);
    bool found = false;
    for (const struct dirent *item; listing && !found && (item = readdir(listing));) {
        char target[sizeof OS_SHARED_NAME + 32] = "";
        snprintf(path, size, "%s/fd/%s", task, item->d_name);
        found = readlink(path, target, sizeof target - 1) > 0 &&
                strcmp(target, mapping->path) == 0 && is_mapped_file(path, mapping);
    }
    if (listing)
        closedir(listing);
    if (!found)
        snprintf(path, size, "%s/map_files/%s", task, mapping->range);
    return found || is_mapped_file(path, mapping);
}

static bool explain_absence(uint32_t pid, const char *label, int cause, struct error *error)
{
    char path[32];
    struct stat folder;
    snprintf(path, sizeof path, "/proc/%u", pid);
    if (cause == ENODATA) {
        fail(error,
             "%s has no profile: it is not linked with lapse, or has not entered a zone yet.",
             label);
        return advise(error, "`lapse ps` lists the processes that have one. To reach one before "
                             "its first zone, start it with LAPSE_ variables.");
    }
    if (running_is_of_kernel(pid)) {
        fail(error, "%s is a thread of the kernel, and lapse sees only programs.", label);
        return advise(error, "perf can profile the kernel.");
    }
    if (cause == ENOENT || cause == ESRCH) {
        fail(error, "%s is not running: it has ended, or there is no such process.", label);
        return advise(
            error,
            "To keep a profile past its process's end, use LAPSE_DIR or `lapse run -o FILE`.");
    }
    if (cause != EACCES && cause != EPERM)
        return fail(error, "cannot look into %s: %s.", label, strerror(cause));
    if (stat(path, &folder) == 0 && folder.st_uid != geteuid()) {
        fail(error, "%s belongs to another user, so you have no permission to read its profile.",
             label);
        return advise(error, "Run lapse as that user, or as root.");
    }
    fail(error,
         "you have no permission to look into %s, perhaps because it has changed its user or "
         "made itself not dumpable.",
         label);
    return advise(error,
                  "Run lapse as root, or start the program with LAPSE_DIR and name that folder.");
}

struct process_label process_label(uint32_t pid)
{
    struct process_label label;
    char name[32];
    char path[32];
    snprintf(path, sizeof path, "/proc/%u/comm", pid);
    size_t length = read_system_file(path, name, sizeof name);
    snprintf(label.text, sizeof label.text, "process %u%s%.*s%s", pid, length ? " (" : "",
             (int)length - (length > 0), name, length ? ")" : "");
    return label;
}

bool process_lacks_profile(uint32_t pid)
{
    struct mapping mapping;
    char task[64];
    return find_mapping_in_process(pid, task, &mapping) == ENODATA;
}

bool process_open(struct mapped *mapped, uint32_t pid, struct error *error)
{
    struct mapping mapping;
    char task[64];
    char path[OS_PATH_MAX + 128];
    const struct process_label named = process_label(pid);
    const char *label = named.text;
    int cause = find_mapping_in_process(pid, task, &mapping);
    if (cause != 0)
        return explain_absence(pid, label, cause, error);
    if (find_way_in(task, &mapping, path, sizeof path))
        return mapped_open(mapped, path, label, error);
    fail(error,
         "%s has a profile, but has closed the descriptor or lost the file that leads to it.",
         label);
    return advise(
        error,
        "Run lapse as root, or start the program with LAPSE_DIR set to a folder that stays.");
}

bool process_open_named(struct mapped *mapped, const char *text, struct error *error)
{
    uint32_t pid;
    if (process_parse_id(text, &pid))
        return process_open(mapped, pid, error);
    fail(error, "'%s' is not a process id.", text);
    return advise(error, "`lapse ps` lists the processes that have a profile.");
}

static void describe_process(const struct profile *profile, struct found_process *found)
{
    const struct profile_process *process = &profile->processes.at[0];
    struct quantity elapsed =
        quantity_with_unit((double)profile_elapsed_ns(profile), profile_clock_unit(profile));
    uint32_t threads = 0;
    uint32_t zones = 0;
    for (uint32_t i = 0; i < profile->threads.count; i++)
        threads +=
            process_is_recorded(process)
                ? !profile->threads.at[i].has_ended
                : profile->processes.at[profile->threads.at[i].process].state == PROCESS_RUNNING;
    for (uint32_t i = 0; i < profile->zones.count; i++)
        zones += profile->zones.at[i].kind != ZONE_BUILT_IN;
    char command[256];
    safe_text_command_into(command, sizeof command, profile->texts.at[process->command]);
    snprintf(found->line, sizeof found->line, "%7u  %*s%s  %7s  %7s  %9s  %-8s  %-9s  %s",
             found->pid, (int)ticks_since(13, (uint64_t)quantity_width(elapsed.text)), "",
             elapsed.text, quantity_count(threads).text, quantity_count(zones).text,
             quantity_count(process->history.count).text, process_clock_name(process),
             process->is_paused ? "off" : "on", command);
}

bool process_walk_start(struct process_walk *walk, unsigned sorts, struct error *error)
{
    walk->sorts = sorts;
    walk->listing = opendir("/proc");
    return walk->listing || fail(error, "cannot list the processes in /proc: %s.", strerror(errno));
}

static bool add_process_with_zones(uint32_t pid, struct profile *profile)
{
    struct mapped mapped;
    struct error ignored;
    if (!process_open(&mapped, pid, &ignored))
        return false;
    bool is_read = mapped_read(&mapped, profile, &ignored);
    mapped_close(&mapped);
    return is_read;
}

static bool add_sampled_run(uint32_t pid, struct profile *profile)
{
    struct sampled_run run;
    struct encoded_profile snapshot = {0};
    if (!sampled_run_find_by_program(&run, pid))
        return false;
    bool is_read =
        sampled_run_fetch(&run, &snapshot) &&
        profile_read(profile, snapshot.bytes, snapshot.size, &(struct reading){0}) == READ_OK;
    free(snapshot.bytes);
    sampled_run_close(&run);
    return is_read;
}

bool process_walk_next(struct process_walk *walk, struct profile *profile)
{
    for (const struct dirent *item; (item = readdir(walk->listing));) {
        if (!process_parse_id(item->d_name, &walk->pid))
            continue;
        if (((walk->sorts & PROCESSES_WITH_ZONES) && add_process_with_zones(walk->pid, profile)) ||
            ((walk->sorts & PROCESSES_OF_SAMPLED_RUNS) && add_sampled_run(walk->pid, profile)))
            return true;
        /* Its zones would count as the next one's. */
        if (profile->processes.count == 0)
            profile_free(profile);
    }
    closedir(walk->listing);
    return false;
}

bool process_find_all(process_list *processes, struct error *error)
{
    struct process_walk walk;
    struct profile profile = {0};
    bool succeeded = true;
    if (!process_walk_start(&walk, PROCESSES_WITH_ZONES | PROCESSES_OF_SAMPLED_RUNS, error))
        return false;
    processes->count = 0;
    while (process_walk_next(&walk, &profile)) {
        struct found_process found = {.pid = walk.pid};
        describe_process(&profile, &found);
        succeeded &= ARRAY_APPEND(*processes, found);
        profile_free(&profile);
    }
    return succeeded || fail_for_memory(error);
}
