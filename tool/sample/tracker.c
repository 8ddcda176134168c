#include "sample/tracker.h"

#include "os/linux/proc.h"
#include "os/os.h"
#include "text/prefix.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>

/* /proc cannot tell user time from the kernel's in a thread that is younger. */
enum { WORTH_A_LOOK_NS = 10000000 };

void tracker_start(struct tracker *tracker)
{
    *tracker = (struct tracker){
        .builder = builder_start(&tracker->names, "sample"),
        .modules.builder = &tracker->builder,
        .unwinder.modules = &tracker->modules,
        .paths.modules = &tracker->modules,
        .zones = {&tracker->builder, .tasks = &tracker->tasks},
        .waits = {&tracker->tasks, &tracker->pools, &tracker->paths, &tracker->unwinder,
                  &tracker->zones, .tracer = &tracker->tracer},
        .tracer.pools = &tracker->pools,
        .pools = {.builder = &tracker->builder, .wall_ahead_ns = os_wall_ns() - os_now_ns()},
        .stolen_at_start_ns = accounts_stolen_ns()};
    struct region_facts *facts = &tracker->builder.common.facts;
    facts->boot_id = os_boot_id();
    os_host_name(facts->host, sizeof facts->host);
    builder_add_measure(
        &tracker->builder, text_of_string(CPU_NAME), "",
        (struct measure){.quality = QUALITY_SAMPLED, .known = KNOWN_ON_PATHS | KNOWN_ON_LINES});
}

void tracker_count_calls(struct tracker *tracker, struct count_server *server)
{
    counts_start(&tracker->counts, server, &tracker->modules, &tracker->tasks, &tracker->pools);
    tracker->unwinder.walker.code.counted = &tracker->counts.code;
}

void tracker_measure_waits(struct tracker *tracker, uint32_t pid, uint32_t tid)
{
    if (!waits_start(&tracker->waits, pid, tid))
        tracker_warn(tracker, WARNING_WAITS_UNKNOWN, NULL, 1);
}

void tracker_measure_memory(struct tracker *tracker, struct ring ring)
{
    tracker->allocations = (struct allocations){
        ring,
        .callers = {&tracker->paths, &tracker->unwinder, &tracker->allocations.sites,
                    .log = ring.log},
        .tasks = &tracker->tasks, .pools = &tracker->pools, .zones = &tracker->zones};
}

void tracker_trace(struct tracker *tracker, struct trace_writer *writer)
{
    tracker->tracer.writer = writer;
    tracker->pools.takes_turns = true;
}

void tracker_advance(struct tracker *tracker, uint64_t time_ns)
{
    tracker->heard_up_to_ns = time_ns;
    allocations_read(&tracker->allocations, time_ns);
    const struct tracked_process *unseen =
        tracker->allocations.unseen_pid
            ? tasks_find_process(&tracker->tasks, tracker->allocations.unseen_pid)
            : NULL;
    if (unseen)
        tracker_warn(tracker, WARNING_ALLOCATIONS_UNSEEN, unseen->name, 1);
    tracker->allocations.unseen_pid = 0;
}

static struct tracked_process *process_of(const struct tracker *tracker,
                                          const struct tracked_thread *thread)
{
    return &tracker->tasks.processes.at[thread->process];
}

static bool place(struct tracker *tracker, struct tracked_thread *thread)
{
    return builder_has_memory(&tracker->builder,
                              pools_place(&tracker->pools, process_of(tracker, thread), thread));
}

static void note_elapsed(struct tracker *tracker, const struct tracked_thread *thread,
                         uint64_t time_ns)
{
    struct profile_process *built =
        &tracker->builder.processes.at[process_of(tracker, thread)->built];
    built->elapsed_ticks =
        larger_of(built->elapsed_ticks,
                  ticks_since(time_ns + tracker->pools.wall_ahead_ns, built->facts.start_wall_ns));
}

static struct track_limits limits_of(struct tracker *tracker, const struct tracked_thread *thread)
{
    struct track_limits limits = waits_limits(&tracker->waits, thread, tracker->heard_up_to_ns);
    if (tracker->losses_seen != tracker->samples_lost)
        tracker->last_loss_ns = os_now_ns();
    tracker->losses_seen = tracker->samples_lost;
    limits.lost_from_ns = thread->start_ns;
    limits.lost_until_ns = tracker->last_loss_ns;
    return limits;
}

/* `time_ns` is 0 for a thread that goes on. */
static void leave_row(struct tracker *tracker, const struct tracked_thread *thread,
                      uint64_t time_ns)
{
    struct track_limits limits = limits_of(tracker, thread);
    limits.until_ns = time_ns;
    tracer_end(&tracker->tracer, thread->built, limits);
    pools_leave(&tracker->pools, thread);
}

static void lay_out_tracks(struct tracker *tracker)
{
    for (uint32_t i = 0; tracker->tracer.writer && i < tracker->tasks.threads.count; i++) {
        const struct tracked_thread *thread = &tracker->tasks.threads.at[i];
        if (thread->tid != 0 && tracker->has_finished)
            leave_row(tracker, thread, thread->ended_ns);
        else if (thread->tid != 0)
            tracer_lay_out(&tracker->tracer, thread->built, limits_of(tracker, thread));
    }
}

static void forget_thread(struct tracker *tracker, struct tracked_thread *thread, uint64_t time_ns)
{
    if (!thread || !place(tracker, thread))
        return;
    note_elapsed(tracker, thread, thread->ended_ns ? thread->ended_ns : time_ns);
    waits_finish_thread(&tracker->waits, thread);
    leave_row(tracker, thread, thread->ended_ns);
    builder_has_memory(&tracker->builder,
                       accounts_add(&tracker->accounts, thread->built, &thread->account, false) &&
                           tasks_remove(&tracker->tasks, thread));
}

void tracker_begin(struct tracker *tracker, uint32_t pid, uint32_t tid, uint32_t parent_tid,
                   uint64_t time_ns)
{
    forget_thread(tracker, tasks_find_thread(&tracker->tasks, tid), time_ns);
    struct tracked_thread *thread = tasks_add(&tracker->tasks, pid, tid);
    if (!builder_has_memory(&tracker->builder, thread != NULL))
        return;
    const struct tracked_thread *parent = tasks_find_thread(&tracker->tasks, parent_tid);
    struct tracked_process *process = process_of(tracker, thread);
    tracker->threads_begun++;
    thread->start_ns = time_ns;
    if (process->thread_count == 1)
        process->start_ns = time_ns;
    if (!parent || parent == thread)
        return;
    memcpy(thread->name, parent->name, sizeof thread->name);
    if (process->thread_count == 1) {
        const struct tracked_process *forked = process_of(tracker, parent);
        memcpy(process->name, forked->name, sizeof process->name);
        process->command = forked->command;
        process->has_begun_program = forked->has_begun_program;
        process->has_own_library = forked->has_own_library;
        builder_has_memory(&tracker->builder, address_space_copy(&process->space, &forked->space));
    }
}

static void look_at(const struct tracker *tracker, struct tracked_thread *thread)
{
    account_look(&thread->account, process_of(tracker, thread)->pid, thread->tid);
}

void tracker_count_from_now(struct tracker *tracker, uint32_t tid)
{
    struct tracked_thread *thread = tasks_find_thread(&tracker->tasks, tid);
    if (thread) {
        look_at(tracker, thread);
        thread->account.before = thread->account.seen;
    }
}

void tracker_set_title(struct tracker *tracker, uint32_t pid, struct text command)
{
    struct tracked_thread *thread = tasks_find_thread(&tracker->tasks, pid);
    if (!thread)
        return;
    tracker->titled_pid = pid;
    process_of(tracker, thread)->command = builder_text(&tracker->builder, command);
    place(tracker, thread);
}

void tracker_rename(struct tracker *tracker, uint32_t tid, const char *name)
{
    struct builder *builder = &tracker->builder;
    struct tracked_thread *thread = tasks_find_thread(&tracker->tasks, tid);
    if (!thread || !builder_has_memory(builder, true))
        return;
    snprintf(thread->name, sizeof thread->name, "%s", name);
    if (thread->built == NO_INDEX)
        return;
    if (!thread->is_pooled) {
        builder->threads.at[thread->built].thread.name =
            builder_text(builder, text_of_string(thread->name));
        return;
    }
    /* It moves to the pool of its new name, and its account with it. */
    builder->threads.at[thread->built].thread.thread_count--;
    leave_row(tracker, thread, 0);
    waits_forget_paths(&thread->waits);
    thread->built = NO_INDEX;
}

/* By now the process may have ended or called exec again, and then only its name is known. */
static uint32_t read_command(struct tracker *tracker, uint32_t pid, const char *name)
{
    char path[32];
    char text[4096];
    snprintf(path, sizeof path, "/proc/%u/cmdline", pid);
    size_t length = read_system_file(path, text, sizeof text);
    char name_now[2 * TASK_NAME_SIZE];
    snprintf(path, sizeof path, "/proc/%u/comm", pid);
    bool is_same = read_system_file(path, name_now, sizeof name_now) == strlen(name) + 1 &&
                   begins_with(name_now, name);
    return builder_text(&tracker->builder, is_same && length > 0
                                               ? (struct text){text, length}
                                               : (struct text){name, strlen(name) + 1});
}

/* Whichever thread called exec has taken the process's id, and the others are gone. */
static struct tracked_thread *keep_one_thread(struct tracker *tracker, uint32_t pid,
                                              uint64_t time_ns)
{
    struct tasks *tasks = &tracker->tasks;
    const struct tracked_process *process = tasks_find_process(tasks, pid);
    struct tracked_thread *kept = tasks_find_thread(tasks, pid);
    for (uint32_t i = 0; process && process->thread_count > 1 && i < tasks->threads.count; i++) {
        struct tracked_thread *other = &tasks->threads.at[i];
        if (other->tid == 0 || other == kept || process_of(tracker, other) != process)
            continue;
        bool is_caller = other->ended_ns == 0 && (!kept || kept->ended_ns != 0);
        forget_thread(tracker, is_caller ? kept : other, time_ns);
        kept = is_caller ? other : kept;
    }
    if (kept && kept->ended_ns == 0)
        builder_has_memory(&tracker->builder, tasks_change_tid(tasks, kept, pid));
    else
        tracker_begin(tracker, pid, pid, 0, time_ns);
    return tasks_find_thread(tasks, pid);
}

void tracker_exec(struct tracker *tracker, uint32_t pid, const char *name, uint64_t time_ns)
{
    struct tracked_thread *thread = keep_one_thread(tracker, pid, time_ns);
    if (!thread || !builder_has_memory(&tracker->builder, true))
        return;
    struct tracked_process *process = process_of(tracker, thread);
    tracker_rename(tracker, pid, name);
    snprintf(process->name, sizeof process->name, "%s", name);
    open_zones_forget(&tracker->zones, pid, time_ns);
    process->space.count = 0;
    process->has_own_library = false;
    process->has_just_loaded = true;
    if (process->is_pooled)
        process->built = NO_INDEX;
    bool is_apart = process->built != NO_INDEX || tracker->builder.processes.count < KEPT_APART;
    if (pid == tracker->titled_pid || !is_apart)
        return;
    process->command = read_command(tracker, pid, name);
    if (place(tracker, thread))
        tracker->builder.processes.at[process->built].command = process->command;
}

void tracker_load(struct tracker *tracker, struct code_mapping mapping, struct sought_binary loaded)
{
    struct tracked_process *process = tasks_find_process(&tracker->tasks, loaded.pid);
    if (!process || mapping.start >= mapping.end)
        return;
    process->has_just_loaded = false;
    process->loads++;
    mapping.module = modules_load(&tracker->modules, loaded);
    process->has_own_library |= mapping.module && mapping.module->role == MODULE_COUNTER;
    builder_has_memory(&tracker->builder,
                       mapping.module && address_space_map(&process->space, mapping));
    if (counts_are_on(&tracker->counts))
        counted_code_check(&process->space);
}

void tracker_map(struct tracker *tracker, uint32_t pid, struct code_mapping mapping,
                 const char *path, const char *build_id)
{
    tracker_load(tracker, mapping,
                 (struct sought_binary){.path = path, .build_id = build_id, .pid = pid});
}

void tracker_sample(struct tracker *tracker, const struct sample *sample)
{
    /* The news of its beginning may have been lost. */
    if (!tasks_find_thread(&tracker->tasks, sample->tid))
        tracker_begin(tracker, sample->pid, sample->tid, sample->pid, sample->time_ns);
    struct tracked_thread *thread = tasks_find_thread(&tracker->tasks, sample->tid);
    if (!thread || !place(tracker, thread))
        return;
    const struct tracked_process *process = process_of(tracker, thread);
    /* First, as unwinding may have to read a binary, and the thread's timeline moves on. */
    const struct built_path zones = open_zones_at(&tracker->zones, thread, thread->built,
                                                  (struct region_moment){0, sample->time_ns});
    tracker->modules.now_ns = sample->time_ns;
    unwind(&tracker->unwinder, sample, &process->space);
    const struct built_path path =
        paths_charge(&tracker->paths, zones, &tracker->unwinder.stack, sample);
    waits_note_sample(&tracker->waits, thread, path);
    tracer_add_sample(&tracker->tracer, path, sample);
    tracker->builder.processes.at[process->built].samples++;
    tracker->samples_joined += tracker->unwinder.stack.is_joined;
    thread->account.sampled.user_ns += sample->user_ns;
    thread->account.sampled.kernel_ns += sample->kernel_ns;
}

void tracker_add_used(struct tracker *tracker, uint32_t tid, uint64_t ns)
{
    struct tracked_thread *thread = tasks_find_thread(&tracker->tasks, tid);
    if (thread)
        thread->account.told_ns += ns;
}

/* Its address space cannot tell, as the agent may be half way through listing that anew. */
static bool runs_without_own_library(const struct tracked_process *process)
{
    return !process->has_own_library && process->space.count > 0;
}

void tracker_end(struct tracker *tracker, uint32_t tid, uint64_t time_ns)
{
    struct tracked_thread *thread = tasks_find_thread(&tracker->tasks, tid);
    if (!thread || thread->ended_ns != 0)
        return;
    thread->ended_ns = time_ns;
    tracker->counts.has_ended_threads = true;
    if (ticks_since(time_ns, thread->start_ns) > WORTH_A_LOOK_NS)
        look_at(tracker, thread);
    if (allocations_are_on(&tracker->allocations) && tid == process_of(tracker, thread)->pid &&
        runs_without_own_library(process_of(tracker, thread)))
        tracker_warn(tracker, WARNING_ALLOCATIONS_UNSEEN, process_of(tracker, thread)->name, 1);
    /* The kernel stops telling of a program that gains privileges, as if it had ended in exec. */
    if (process_of(tracker, thread)->has_just_loaded) {
        thread->account.has_escaped = true;
        tracker_warn(tracker, WARNING_NOT_SAMPLED, thread->name, 1);
    }
}

void tracker_warn(struct tracker *tracker, uint32_t code, const char *program, uint64_t count)
{
    struct profile_warning warning = {
        count, code, NO_INDEX,
        .file = program ? builder_text(&tracker->builder, text_of_string(program)) : NO_INDEX};
    for (uint32_t i = 0; i < tracker->warnings.count; i++) {
        if (tracker->warnings.at[i].code == code && tracker->warnings.at[i].file == warning.file) {
            tracker->warnings.at[i].count += count;
            return;
        }
    }
    builder_has_memory(&tracker->builder, ARRAY_APPEND(tracker->warnings, warning));
}

/* The news of its end may have been lost. */
static void check_on(struct tracker *tracker, struct tracked_thread *thread)
{
    pid_t pid = (pid_t)process_of(tracker, thread)->pid;
    if (tracker->samples_lost > 0 && tgkill(pid, (pid_t)thread->tid, 0) != 0 && errno == ESRCH)
        thread->ended_ns = os_now_ns();
    else
        look_at(tracker, thread);
}

void tracker_look_at_waits(struct tracker *tracker, bool at_all)
{
    waits_look(&tracker->waits, at_all);
    const struct tracked_thread *hidden =
        tasks_find_thread(&tracker->tasks, tracker->waits.hidden_tid);
    if (tracker->waits.hidden_tid != 0 && hidden)
        tracker_warn(tracker, WARNING_WAITS_UNKNOWN, process_of(tracker, hidden)->name, 1);
    tracker->waits.hidden_tid = 0;
}

void tracker_tend(struct tracker *tracker, uint64_t heard_up_to_ns)
{
    /* A thread's CPU time is told just after its end, so it is forgotten only later. */
    enum { LAST_NEWS_WITHIN_NS = 200000000, MOST_LOOKS = 32 };
    counts_tend(&tracker->counts);
    allocations_tend(&tracker->allocations);
    lay_out_tracks(tracker);
    open_zones_tend(&tracker->zones, heard_up_to_ns);
    uint32_t count = tracker->tasks.threads.count;
    uint32_t first = tracker->next_to_look_at;
    for (uint32_t i = 0, looks = 0; i < count; i++) {
        struct tracked_thread *thread = &tracker->tasks.threads.at[(first + i) % count];
        if (thread->ended_ns != 0) {
            if (ticks_since(heard_up_to_ns, thread->ended_ns) > LAST_NEWS_WITHIN_NS)
                forget_thread(tracker, thread, heard_up_to_ns);
        } else if (thread->tid != 0 &&
                   ticks_since(heard_up_to_ns, thread->start_ns) > WORTH_A_LOOK_NS &&
                   looks++ < MOST_LOOKS) {
            check_on(tracker, thread);
            tracker->next_to_look_at = (first + i + 1) % count;
        }
    }
}

/* Adds the threads that are not forgotten yet, which leaves each with a place in the builder. */
static bool add_present_threads(struct tracker *tracker, struct accounts *accounts)
{
    uint64_t now_ns = os_now_ns();
    for (uint32_t i = 0; i < tracker->tasks.threads.count; i++) {
        struct tracked_thread *thread = &tracker->tasks.threads.at[i];
        if (thread->tid == 0)
            continue;
        if (thread->ended_ns == 0)
            check_on(tracker, thread);
        bool is_running = thread->ended_ns == 0;
        if (!place(tracker, thread) ||
            !accounts_add(accounts, thread->built, &thread->account, is_running))
            return false;
        note_elapsed(tracker, thread, is_running ? now_ns : thread->ended_ns);
        waits_finish_thread(&tracker->waits, thread);
    }
    return true;
}

static void add_warning(struct builder *builder, struct profile_warning warning)
{
    if (warning.count > 0 && builder->processes.count > 0)
        builder_has_memory(builder, ARRAY_APPEND(builder->processes.at[0].warnings, warning));
}

static void add_memory_warnings(const struct tracker *tracker, struct builder *copy)
{
    const struct allocations *allocations = &tracker->allocations;
    bool is_unexplained = allocations->sites.first_column == 0;
    if (!allocations_are_on(allocations))
        return;
    for (uint32_t i = 0; i < tracker->warnings.count; i++)
        is_unexplained &= tracker->warnings.at[i].code != WARNING_ALLOCATIONS_UNSEEN;
    add_warning(copy, (struct profile_warning){is_unexplained, WARNING_ALLOCATIONS_UNSEEN, NO_INDEX,
                                               .file = NO_INDEX});
    add_warning(copy, (struct profile_warning){
                          load_relaxed(&allocations->ring.log->lost) + allocations->ring.lost,
                          WARNING_ALLOCATIONS_LOST, NO_INDEX, .file = NO_INDEX});
}

static void add_states_and_warnings(const struct tracker *tracker, struct builder *copy)
{
    for (uint32_t i = 0; i < tracker->tasks.threads.count; i++) {
        const struct tracked_thread *thread = &tracker->tasks.threads.at[i];
        if (thread->tid != 0 && thread->ended_ns == 0)
            copy->processes.at[process_of(tracker, thread)->built].state = PROCESS_RUNNING;
    }
    for (uint32_t i = 0; i < tracker->warnings.count; i++)
        add_warning(copy, tracker->warnings.at[i]);
    add_warning(copy, (struct profile_warning){tracker->samples_lost, WARNING_SAMPLES_LOST,
                                               NO_INDEX, .file = NO_INDEX});
    add_warning(copy, (struct profile_warning){tracker->samples_joined, WARNING_STACKS_JOINED,
                                               NO_INDEX, .file = NO_INDEX});
}

void tracker_finish(struct tracker *tracker)
{
    tracker_advance(tracker, UINT64_MAX);
    tracker->has_finished = true;
}

bool tracker_read(struct tracker *tracker, struct cpu_time waited, struct profile *profile,
                  struct error *error)
{
    struct accounts accounts;
    tracker_look_at_waits(tracker, true);
    builder_has_memory(&tracker->builder, accounts_copy(&accounts, &tracker->accounts) &&
                                              add_present_threads(tracker, &accounts));
    lay_out_tracks(tracker);
    tracer_tell_open(&tracker->tracer);
    counts_read(&tracker->counts);
    struct builder copy = builder_copy(&tracker->builder, profile);
    if (builder_has_memory(&copy, true)) {
        accounts_charge(&accounts, waited,
                        ticks_since(accounts_stolen_ns(), tracker->stolen_at_start_ns), &copy);
        add_states_and_warnings(tracker, &copy);
        add_memory_warnings(tracker, &copy);
    }
    counts_charge(&tracker->counts, &copy);
    waits_settle(&tracker->waits, &copy);
    allocations_charge(&tracker->allocations, &copy);
    free(accounts.rows.at);
    modules_settle(&tracker->modules, &copy);
    return builder_finish(&copy, "the run", error);
}

void tracker_free(struct tracker *tracker)
{
    counts_free(&tracker->counts);
    allocations_free(&tracker->allocations);
    waits_free(&tracker->waits);
    tracer_free(&tracker->tracer);
    open_zones_free(&tracker->zones);
    tasks_free(&tracker->tasks);
    pools_free(&tracker->pools);
    free(tracker->accounts.rows.at);
    free(tracker->warnings.at);
    paths_free(&tracker->paths);
    unwinder_free(&tracker->unwinder);
    modules_free(&tracker->modules);
    builder_free(&tracker->builder);
    profile_free(&tracker->names);
}
