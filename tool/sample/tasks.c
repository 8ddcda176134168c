#include "sample/tasks.h"

#include "os/linux/proc.h"

#include <stdio.h>
#include <stdlib.h>

/* An id stays in its map after its task has ended, and its slot may have gone to another. */
struct tracked_process *tasks_find_process(const struct tasks *tasks, uint32_t pid)
{
    uint32_t index = index_map_get(&tasks->processes_by_pid, pid);
    struct tracked_process *process = index == NO_INDEX ? NULL : &tasks->processes.at[index];
    return process && process->pid == pid && process->thread_count > 0 ? process : NULL;
}

struct tracked_thread *tasks_find_thread(const struct tasks *tasks, uint32_t tid)
{
    uint32_t index = index_map_get(&tasks->threads_by_tid, tid);
    return index != NO_INDEX && tid != 0 && tasks->threads.at[index].tid == tid
               ? &tasks->threads.at[index]
               : NULL;
}

/* It has one id for each level, and the last is its own. */
uint32_t tasks_inner_tid(struct tracked_thread *thread)
{
    char path[32];
    char text[4096];
    if (thread->inner_tid != 0)
        return thread->inner_tid;
    snprintf(path, sizeof path, "/proc/%u/status", thread->tid);
    if (read_system_file(path, text, sizeof text) == 0)
        return 0;
    char *line = strstr(text, "\nNSpid:");
    thread->inner_tid = thread->tid;
    for (line = line ? line + strlen("\nNSpid:") : NULL; line && *line == '\t';)
        thread->inner_tid = (uint32_t)strtoul(line, &line, 10);
    return thread->inner_tid;
}

static bool set_index(struct index_map *map, uint32_t id, uint32_t index)
{
    uint32_t *slot = index == NO_INDEX ? NULL : index_map_slot(map, id);
    if (slot)
        *slot = index;
    return slot != NULL;
}

/* A map cannot lose a key, so once most of its ids are of ended tasks it is made anew. */
static bool drop_old_ids(struct tasks *tasks)
{
    enum { LEAST_OLD_IDS = 4096 };
    if (tasks->threads_by_tid.count < 2 * tasks->threads.count + LEAST_OLD_IDS)
        return true;
    index_map_free(&tasks->threads_by_tid);
    index_map_free(&tasks->processes_by_pid);
    for (uint32_t i = 0; i < tasks->threads.count; i++) {
        const struct tracked_thread *thread = &tasks->threads.at[i];
        if (thread->tid != 0 &&
            !(set_index(&tasks->threads_by_tid, thread->tid, i) &&
              set_index(&tasks->processes_by_pid, tasks->processes.at[thread->process].pid,
                        thread->process)))
            return false;
    }
    return true;
}

/* Evaluates to the index of a free slot, or to NO_INDEX without memory. */
#define TAKE_SLOT(slots, free_slots)                                                               \
    ((free_slots).count > 0 ? (free_slots).at[--(free_slots).count]                                \
     : ARRAY_GROW(slots, 1) ? (slots).count - 1                                                    \
                            : NO_INDEX)

static struct tracked_process *add_process(struct tasks *tasks, uint32_t pid)
{
    uint32_t index = TAKE_SLOT(tasks->processes, tasks->free_processes);
    if (!set_index(&tasks->processes_by_pid, pid, index))
        return NULL;
    tasks->processes.at[index] =
        (struct tracked_process){.pid = pid, .command = NO_INDEX, .built = NO_INDEX};
    return &tasks->processes.at[index];
}

struct tracked_thread *tasks_add(struct tasks *tasks, uint32_t pid, uint32_t tid)
{
    struct tracked_process *process = tasks_find_process(tasks, pid);
    if (!drop_old_ids(tasks) || !(process || (process = add_process(tasks, pid))))
        return NULL;
    uint32_t index = TAKE_SLOT(tasks->threads, tasks->free_threads);
    if (!set_index(&tasks->threads_by_tid, tid, index))
        return NULL;
    process->thread_count++;
    tasks->threads.at[index] = (struct tracked_thread){
        .process = (uint32_t)(process - tasks->processes.at), .tid = tid, .built = NO_INDEX};
    return &tasks->threads.at[index];
}

bool tasks_change_tid(struct tasks *tasks, struct tracked_thread *thread, uint32_t tid)
{
    thread->tid = tid;
    thread->inner_tid = 0;
    thread->zones = (struct zoned_thread){0};
    blocked_close(&thread->waits.files);
    return set_index(&tasks->threads_by_tid, tid, (uint32_t)(thread - tasks->threads.at));
}

static void release_waits(struct thread_waits *waits)
{
    blocked_close(&waits->files);
    recent_stacks_free(waits->recent);
    waits->recent = NULL;
}

bool tasks_remove(struct tasks *tasks, struct tracked_thread *thread)
{
    struct tracked_process *process = &tasks->processes.at[thread->process];
    thread->ended_ns = thread->tid = 0;
    release_waits(&thread->waits);
    if (--process->thread_count == 0) {
        free(process->space.at);
        process->space = (address_space){NULL, 0, 0};
        if (!ARRAY_APPEND(tasks->free_processes, thread->process))
            return false;
    }
    return ARRAY_APPEND(tasks->free_threads, (uint32_t)(thread - tasks->threads.at));
}

void tasks_free(struct tasks *tasks)
{
    for (uint32_t i = 0; i < tasks->processes.count; i++)
        free(tasks->processes.at[i].space.at);
    for (uint32_t i = 0; i < tasks->threads.count; i++)
        release_waits(&tasks->threads.at[i].waits);
    free(tasks->processes.at);
    free(tasks->threads.at);
    free(tasks->free_processes.at);
    free(tasks->free_threads.at);
    index_map_free(&tasks->processes_by_pid);
    index_map_free(&tasks->threads_by_tid);
}
