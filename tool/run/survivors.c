#include "run/survivors.h"

#include "os/os.h"
#include "run/program.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* Returns the parent of a process that is alive, and otherwise 0. */
static pid_t look_up(struct survivor *process)
{
    char line[512];
    snprintf(line, sizeof line, "/proc/%u/stat", process->pid);
    FILE *file = fopen(line, "re");
    if (!file)
        return 0;
    line[fread(line, 1, sizeof line - 1, file)] = '\0';
    fclose(file);
    /* It begins "PID (NAME) STATE PARENT", and a name may hold anything. */
    const char *start = strchr(line, '(');
    const char *end = strrchr(line, ')');
    if (!start || !end || strlen(end) < strlen(") S 1") || end[2] == 'Z')
        return 0;
    snprintf(process->name, sizeof process->name, "%.*s", (int)(end - start - 1), start + 1);
    return (pid_t)strtol(end + strlen(") S "), NULL, 10);
}

static bool has_children(void)
{
    siginfo_t ignored;
    return waitid(P_ALL, 0, &ignored, WEXITED | WNOHANG | WNOWAIT) == 0;
}

static bool is_among(const survivor_list *list, uint32_t pid)
{
    for (uint32_t i = 0; i < list->count; i++)
        if (list->at[i].pid == pid)
            return true;
    return false;
}

/* Not every kernel has /proc/PID/task/TID/children. */
static void list_children(survivor_list *list, const survivor_list *except)
{
    list->count = 0;
    DIR *listing = has_children() ? opendir("/proc") : NULL;
    for (const struct dirent *item; listing && (item = readdir(listing));) {
        struct survivor process = {.pid = (uint32_t)strtoul(item->d_name, NULL, 10)};
        if (process.pid != 0 && look_up(&process) == getpid() && !is_among(except, process.pid))
            (void)ARRAY_APPEND(*list, process);
    }
    if (listing)
        closedir(listing);
}

void survivors_adopt(struct survivors *survivors)
{
    list_children(&survivors->earlier, &(survivor_list){NULL, 0, 0});
    prctl(PR_SET_CHILD_SUBREAPER, 1);
}

void survivors_reap(const struct survivors *survivors, struct child *child)
{
    for (;;) {
        siginfo_t ended = {0};
        if (waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT) != 0 || ended.si_pid == 0 ||
            (ended.si_pid == child->pid && !child->has_ended))
            return;
        if (ended.si_pid == child->witness || is_among(&survivors->earlier, (uint32_t)ended.si_pid))
            waitpid(ended.si_pid, NULL, 0);
        else
            child_collect(child, ended.si_pid, NULL);
        if (ended.si_pid == child->witness)
            child->witness = 0;
    }
}

bool survivors_find(struct survivors *survivors, struct child *child)
{
    enum { LOOKS = 10, LOOK_EVERY_NS = 10000000 };
    bool has_waited = false;
    /* One look can miss a process that forks and exits meanwhile, as a daemon does. */
    for (uint32_t look = 0, empty_looks = 0; empty_looks < 2; look++) {
        survivors_reap(survivors, child);
        list_children(&survivors->found, &survivors->earlier);
        empty_looks = survivors->found.count == 0 ? empty_looks + 1 : 0;
        if (survivors->found.count > 0 && look >= LOOKS)
            break;
        if (survivors->found.count > 0) {
            os_sleep_ns(LOOK_EVERY_NS);
            has_waited = true;
        }
    }
    prctl(PR_SET_CHILD_SUBREAPER, 0);
    return has_waited;
}

bool survivors_are_gone(const struct survivors *survivors)
{
    for (uint32_t i = 0; i < survivors->found.count; i++)
        if (look_up(&(struct survivor){.pid = survivors->found.at[i].pid}) != 0)
            return false;
    return true;
}

bool survivor_has_lapse(const struct survivor *survivor)
{
    char link[32];
    char program[PATH_MAX];
    snprintf(link, sizeof link, "/proc/%u/exe", survivor->pid);
    return realpath(link, program) &&
           program_visit_profiled_parts((char *[]){program, NULL},
                                        (struct binary_visitor){NULL, NULL});
}

void survivors_free(struct survivors *survivors)
{
    free(survivors->found.at);
    free(survivors->earlier.at);
    *survivors = (struct survivors){0};
}
