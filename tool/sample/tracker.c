#include "sample/tracker.h"

#include "analysis/shares.h"
#include "os/linux/proc.h"
#include "os/os.h"

#include <stdlib.h>

static bool had_memory(struct tracker *tracker, bool had_enough)
{
    if (!had_enough && tracker->builder.failure == BUILDER_WORKS)
        tracker->builder.failure = BUILDER_NO_MEMORY;
    return tracker->builder.failure == BUILDER_WORKS;
}

void tracker_start(struct tracker *tracker)
{
    *tracker = (struct tracker){.builder = builder_start(&tracker->names, "sample"),
                                .modules.builder = &tracker->builder,
                                .unwinder.modules = &tracker->modules,
                                .paths.modules = &tracker->modules,
                                .wall_ahead_ns = os_wall_ns() - os_now_ns()};
    struct region_facts *facts = &tracker->builder.common.facts;
    facts->boot_id = os_boot_id();
    os_host_name(facts->host, sizeof facts->host);
    tracker->builder.common.state = PROCESS_RUNNING;
    builder_add_measure(
        &tracker->builder, text_of_string("cpu"), "",
        (struct measure){.quality = QUALITY_SAMPLED, .known = KNOWN_ON_PATHS | KNOWN_ON_LINES});
}

/* An id stays in its map after its task has ended, and its slot may have gone to another. */
static struct tracked_process *find_process(const struct tracker *tracker, uint32_t pid)
{
    uint32_t index = index_map_get(&tracker->processes_by_pid, pid);
    struct tracked_process *process = index == NO_INDEX ? NULL : &tracker->processes.at[index];
    return process && process->pid == pid && process->thread_count > 0 ? process : NULL;
}

static struct tracked_thread *find_thread(const struct tracker *tracker, uint32_t tid)
{
    uint32_t index = index_map_get(&tracker->threads_by_tid, tid);
    return index != NO_INDEX && tid != 0 && tracker->threads.at[index].tid == tid
               ? &tracker->threads.at[index]
               : NULL;
}

/* Evaluates to the index of a free slot, or to NO_INDEX without memory. */
#define TAKE_SLOT(slots, free_slots)                                                               \
    ((free_slots).count > 0 ? (free_slots).at[--(free_slots).count]                                \
     : ARRAY_GROW(slots, 1) ? (slots).count - 1                                                    \
                            : NO_INDEX)

static uint32_t add_process(struct tracker *tracker, uint32_t pid, uint32_t parent,
                            uint64_t time_ns)
{
    uint32_t *index = index_map_slot(&tracker->processes_by_pid, pid);
    if (!had_memory(tracker, index && (*index = TAKE_SLOT(tracker->processes,
                                                          tracker->free_processes)) != NO_INDEX))
        return NO_INDEX;
    struct tracked_process *process = &tracker->processes.at[*index];
    *process = (struct tracked_process){.start_ns = time_ns, .pid = pid, .built = NO_INDEX};
    process->command = parent == NO_INDEX ? builder_text(&tracker->builder, text_of_string(""))
                                          : tracker->processes.at[parent].command;
    if (parent != NO_INDEX)
        had_memory(tracker,
                   address_space_copy(&process->space, &tracker->processes.at[parent].space));
    return *index;
}

static uint32_t build_process(struct tracker *tracker, struct tracked_process *process)
{
    struct builder *builder = &tracker->builder;
    if (process->built != NO_INDEX)
        return process->built;
    process->built =
        builder_add_process(builder, process->pid, tracker->names.texts.at[process->command]);
    if (had_memory(tracker, true)) {
        struct region_facts *facts = &builder->processes.at[process->built].facts;
        facts->identity = os_random();
        facts->start_wall_ns = process->start_ns + tracker->wall_ahead_ns;
    }
    return process->built;
}

/* Past so many, threads of one process and name share a row, so that memory stays bounded. */
static uint32_t build_thread(struct tracker *tracker, struct tracked_thread *thread)
{
    enum { THREADS_KEPT_APART = 256 };
    struct builder *builder = &tracker->builder;
    if (thread->built != NO_INDEX)
        return thread->built;
    uint32_t process = build_process(tracker, &tracker->processes.at[thread->process]);
    struct text name = text_of_string(thread->name);
    uint32_t *pool = index_map_slot(&tracker->pools_by_name,
                                    (uint64_t)process << 32 | builder_text(builder, name));
    if (!had_memory(tracker, pool && ARRAY_FILL(tracker->missed_ns, builder->threads.count + 1)))
        return 0;
    if (*pool != NO_INDEX && builder->processes.at[process].thread_count >= THREADS_KEPT_APART)
        builder->threads.at[*pool].thread.thread_count++;
    else
        *pool = builder_add_thread(builder, process, thread->tid, name);
    return thread->built = *pool;
}

static void note_missed_time(struct tracker *tracker, struct tracked_thread *thread)
{
    uint64_t missed_ns = ticks_since(thread->used_ns, thread->sampled_ns);
    uint32_t built = missed_ns > 0 ? build_thread(tracker, thread) : NO_INDEX;
    if (built != NO_INDEX && had_memory(tracker, true))
        tracker->missed_ns.at[built] += missed_ns;
}

static struct profile_process *note_elapsed(struct tracker *tracker,
                                            const struct tracked_process *process, uint64_t time_ns)
{
    if (process->built == NO_INDEX || !had_memory(tracker, true))
        return NULL;
    struct profile_process *built = &tracker->builder.processes.at[process->built];
    built->elapsed_ticks = larger_of(built->elapsed_ticks, ticks_since(time_ns, process->start_ns));
    return built;
}

static void forget_thread(struct tracker *tracker, struct tracked_thread *thread, uint64_t time_ns)
{
    if (!thread || thread->tid == 0)
        return;
    struct tracked_process *process = &tracker->processes.at[thread->process];
    note_missed_time(tracker, thread);
    tracker->ended_threads -= thread->ended_ns != 0;
    thread->ended_ns = thread->tid = 0;
    had_memory(tracker,
               ARRAY_APPEND(tracker->free_threads, (uint32_t)(thread - tracker->threads.at)));
    struct profile_process *built = note_elapsed(tracker, process, time_ns);
    if (--process->thread_count > 0)
        return;
    if (built)
        built->state = PROCESS_EXITED;
    free(process->space.at);
    process->space = (address_space){NULL, 0, 0};
    had_memory(tracker, ARRAY_APPEND(tracker->free_processes, thread->process));
}

void tracker_begin(struct tracker *tracker, uint32_t pid, uint32_t tid, uint32_t parent_tid,
                   uint64_t time_ns)
{
    forget_thread(tracker, find_thread(tracker, tid), time_ns);
    struct tracked_thread thread = {.tid = tid, .built = NO_INDEX};
    const struct tracked_thread *parent = find_thread(tracker, parent_tid);
    const struct tracked_process *process = find_process(tracker, pid);
    if (parent)
        memcpy(thread.name, parent->name, sizeof thread.name);
    thread.process = process
                         ? (uint32_t)(process - tracker->processes.at)
                         : add_process(tracker, pid, parent ? parent->process : NO_INDEX, time_ns);
    uint32_t *index = index_map_slot(&tracker->threads_by_tid, tid);
    if (!had_memory(tracker, index && (*index = TAKE_SLOT(tracker->threads,
                                                          tracker->free_threads)) != NO_INDEX))
        return;
    tracker->threads.at[*index] = thread;
    tracker->processes.at[thread.process].thread_count++;
}

void tracker_rename(struct tracker *tracker, uint32_t tid, const char *name)
{
    struct tracked_thread *thread = find_thread(tracker, tid);
    if (!thread || !had_memory(tracker, true))
        return;
    snprintf(thread->name, sizeof thread->name, "%s", name);
    struct profile_thread *built =
        thread->built == NO_INDEX ? NULL : &tracker->builder.threads.at[thread->built].thread;
    if (built && built->thread_count == 1)
        built->name = builder_text(&tracker->builder, text_of_string(thread->name));
    else
        thread->built = NO_INDEX;
}

/* By now the process may have ended or called exec again, and then only its name is known. */
static uint32_t read_command(struct tracker *tracker, uint32_t pid, const char *name)
{
    char path[32];
    char text[4096];
    snprintf(path, sizeof path, "/proc/%u/comm", pid);
    size_t length = read_system_file(path, text, sizeof text);
    bool is_same = length == strlen(name) + 1 && strncmp(text, name, length - 1) == 0;
    snprintf(path, sizeof path, "/proc/%u/cmdline", pid);
    length = is_same ? read_system_file(path, text, sizeof text) : 0;
    return builder_text(&tracker->builder, length > 0 ? (struct text){text, length}
                                                      : (struct text){name, strlen(name) + 1});
}

void tracker_exec(struct tracker *tracker, uint32_t pid, const char *name, uint64_t time_ns)
{
    /* The kernel goes on counting the thread's time, so the new program inherits the account. */
    struct tracked_thread *thread = find_thread(tracker, pid);
    struct tracked_thread old = thread ? *thread : (struct tracked_thread){0};
    const struct tracked_process *process = find_process(tracker, pid);
    if (thread)
        thread->used_ns = 0;
    /* Whichever thread called it has taken the process's id, and the others are gone. */
    forget_thread(tracker, thread, time_ns);
    for (uint32_t i = 0; process && process->thread_count > 0 && i < tracker->threads.count; i++)
        if (&tracker->processes.at[tracker->threads.at[i].process] == process)
            forget_thread(tracker, &tracker->threads.at[i], time_ns);
    tracker_begin(tracker, pid, pid, 0, time_ns);
    if (!(thread = find_thread(tracker, pid)))
        return;
    thread->sampled_ns = old.sampled_ns;
    thread->used_ns = old.used_ns;
    tracker_rename(tracker, pid, name);
    tracker->processes.at[thread->process].command = read_command(tracker, pid, name);
}

void tracker_map(struct tracker *tracker, uint32_t pid, struct code_mapping mapping,
                 const char *path, const char *build_id)
{
    struct tracked_process *process = find_process(tracker, pid);
    if (!process || mapping.start >= mapping.end)
        return;
    mapping.module = modules_find(&tracker->modules, path, build_id);
    had_memory(tracker, mapping.module && address_space_map(&process->space, mapping));
}

void tracker_sample(struct tracker *tracker, const struct sample *sample)
{
    /* The news of its beginning may have been lost. */
    if (!find_thread(tracker, sample->tid))
        tracker_begin(tracker, sample->pid, sample->tid, sample->pid, sample->time_ns);
    struct tracked_thread *thread = find_thread(tracker, sample->tid);
    uint32_t built = thread ? build_thread(tracker, thread) : 0;
    if (!had_memory(tracker, thread != NULL))
        return;
    const struct tracked_process *process = &tracker->processes.at[thread->process];
    unwind(&tracker->unwinder, sample, &process->space);
    had_memory(tracker, paths_charge(&tracker->paths, built, &tracker->unwinder.stack, sample));
    tracker->builder.processes.at[process->built].samples++;
    tracker->samples_joined += tracker->unwinder.stack.is_joined;
    tracker->sampled.user_ns += sample->user_ns;
    tracker->sampled.kernel_ns += sample->kernel_ns;
    thread->sampled_ns += sample->user_ns + sample->kernel_ns;
}

void tracker_add_used(struct tracker *tracker, uint32_t tid, uint64_t ns)
{
    struct tracked_thread *thread = find_thread(tracker, tid);
    tracker->used_ns += ns;
    if (thread)
        thread->used_ns += ns;
}

void tracker_end(struct tracker *tracker, uint32_t tid, uint64_t time_ns)
{
    struct tracked_thread *thread = find_thread(tracker, tid);
    if (thread && thread->ended_ns == 0) {
        thread->ended_ns = time_ns;
        tracker->ended_threads++;
    }
}

void tracker_forget_ended(struct tracker *tracker, uint64_t before_ns)
{
    for (uint32_t i = 0; tracker->ended_threads > 0 && i < tracker->threads.count; i++) {
        struct tracked_thread *thread = &tracker->threads.at[i];
        if (thread->ended_ns != 0 && thread->ended_ns < before_ns)
            forget_thread(tracker, thread, thread->ended_ns);
    }
}

struct profile_process *tracker_built_process(struct tracker *tracker, uint32_t pid)
{
    struct tracked_thread *thread = find_thread(tracker, pid);
    if (thread)
        build_thread(tracker, thread);
    for (uint32_t i = tracker->builder.processes.count; i-- > 0;)
        if (tracker->builder.processes.at[i].facts.pid == pid)
            return &tracker->builder.processes.at[i];
    return NULL;
}

/*
 * The kernel's time comes from its own account, so that user time is never shown as the kernel's.
 * That account is of all threads together, so each gets a part by how much its samples missed.
 */
static void charge_missed_time(struct tracker *tracker, struct cpu_time used)
{
    struct builder *builder = &tracker->builder;
    uint64_t missed_ns = ticks_since(used.user_ns + used.kernel_ns,
                                     tracker->sampled.user_ns + tracker->sampled.kernel_ns);
    uint64_t kernel_ns =
        smaller_of(missed_ns, ticks_since(used.kernel_ns, tracker->sampled.kernel_ns));
    uint64_t weight = 0;
    for (uint32_t i = 0; i < builder->threads.count; i++)
        weight += tracker->missed_ns.at[i];
    struct shares kernel = {kernel_ns, weight};
    struct shares unsampled = {missed_ns - kernel_ns, weight};
    for (uint32_t i = 0; i < builder->threads.count; i++) {
        paths_charge_row(builder, i, 0, KERNEL_ROW, take_share(&kernel, tracker->missed_ns.at[i]));
        paths_charge_row(builder, i, 0, UNSAMPLED_ROW,
                         take_share(&unsampled, tracker->missed_ns.at[i]));
    }
}

bool tracker_finish(struct tracker *tracker, struct cpu_time used, struct profile *profile,
                    struct error *error)
{
    uint64_t now_ns = os_now_ns();
    tracker_forget_ended(tracker, UINT64_MAX);
    for (uint32_t i = 0; i < tracker->threads.count; i++) {
        struct tracked_thread *thread = &tracker->threads.at[i];
        if (thread->tid != 0) {
            note_missed_time(tracker, thread);
            note_elapsed(tracker, &tracker->processes.at[thread->process], now_ns);
        }
    }
    if (had_memory(tracker, true))
        charge_missed_time(tracker, used);
    bool succeeded = builder_finish(&tracker->builder, "the run", error);
    tracker->builder = (struct builder){0};
    *profile = tracker->names;
    tracker->names = (struct profile){0};
    return succeeded;
}

void tracker_free(struct tracker *tracker)
{
    for (uint32_t i = 0; i < tracker->processes.count; i++)
        free(tracker->processes.at[i].space.at);
    free(tracker->processes.at);
    free(tracker->threads.at);
    free(tracker->free_processes.at);
    free(tracker->free_threads.at);
    free(tracker->missed_ns.at);
    free(tracker->paths.last_opened.at);
    index_map_free(&tracker->processes_by_pid);
    index_map_free(&tracker->threads_by_tid);
    index_map_free(&tracker->pools_by_name);
    unwinder_free(&tracker->unwinder);
    modules_free(&tracker->modules);
    builder_free(&tracker->builder);
    profile_free(&tracker->names);
}
