#include "source/sampled.h"

#include "analysis/readings.h"
#include "os/os.h"
#include "sample/sources/running.h"
#include "source/process.h"

#include <signal.h>
#include <stdlib.h>

enum { LOOK_EVERY_NS = 20000000 };

static bool fetch(struct sampled *sampled, struct error *error)
{
    if (sampled->is_of_run) {
        sampled->readings += sampled_run_fetch(&sampled->run, &sampled->latest);
        sampled->is_running = !sampled->run.has_ended;
        return true;
    }
    sampled->is_running = !attached_has_ended(&sampled->attached);
    sampled->due_ns = os_now_ns() + NS_PER_SECOND;
    sampled->readings++;
    return attached_fetch(&sampled->attached, &sampled->latest, error);
}

static bool decode(const struct sampled *sampled, struct profile *profile, struct error *error)
{
    enum read_result result =
        profile_read(profile, sampled->latest.bytes, sampled->latest.size, &(struct reading){0});
    if (result == READ_OK || result == READ_NO_MEMORY)
        return result == READ_OK || fail_for_memory(error);
    fail(error, "the samples of process %u cannot be read.", sampled->pid);
    return advise(error, "Use the same version of lapse as the one that runs it.");
}

/* A run's profile lacks a process that has had no sample. */
static bool find_in_run(struct sampled *sampled)
{
    enum { FIRST_SNAPSHOT_WITHIN_S = 3 };
    struct profile profile = {0};
    struct error ignored;
    uint64_t end_ns = os_now_ns() + FIRST_SNAPSHOT_WITHIN_S * NS_PER_SECOND;
    while (fetch(sampled, &ignored) && sampled->readings == 0 && sampled->is_running &&
           os_now_ns() < end_ns)
        os_sleep_ns(LOOK_EVERY_NS);
    if (sampled->readings == 0)
        return false;
    if (sampled->pid == sampled->run.launcher ||
        sampled_run_means(sampled->run.program, sampled->pid))
        return true;
    decode(sampled, &profile, &ignored);
    for (uint32_t i = 0; i < profile.processes.count; i++)
        if (profile.processes.at[i].state == PROCESS_RUNNING &&
            sampled_run_means(profile.processes.at[i].facts.pid, sampled->pid))
            sampled->chosen_pid = profile.processes.at[i].facts.pid;
    profile_free(&profile);
    return sampled->chosen_pid != 0;
}

bool sampled_open(struct sampled *sampled, uint32_t pid, uint32_t rate, struct error *error)
{
    *sampled = (struct sampled){0};
    uint32_t process = running_process_of_thread(pid);
    if (process != pid && process != 0) {
        fail(error, "%u is a thread of %s.", pid, process_label(process).text);
        return advise(error, "Give that process's id. `lapse report --threads` shows each thread.");
    }
    sampled->pid = pid;
    sampled->is_of_run = sampled_run_find(&sampled->run, pid);
    if (sampled->is_of_run && find_in_run(sampled)) {
        if (rate == 0)
            return true;
        fail(error, "`lapse run` is sampling %s already, at its own rate.",
             process_label(pid).text);
        return advise(error, "Leave out --rate.");
    }
    if (sampled->is_of_run)
        sampled_close(sampled);
    *sampled = (struct sampled){0};
    if (!attached_open(&sampled->attached, pid, rate, process_label(pid).text, error))
        return false;
    sampled->pid = pid;
    return fetch(sampled, error);
}

static bool has_news(const struct sampled *sampled)
{
    return sampled->is_of_run || os_now_ns() >= sampled->due_ns ||
           attached_has_ended(&sampled->attached);
}

bool sampled_update(struct sampled *sampled, struct error *error)
{
    return !sampled->is_running || !has_news(sampled) || fetch(sampled, error);
}

static bool is_chosen(const struct profile_process *process, const void *sampled)
{
    return process->facts.pid == ((const struct sampled *)sampled)->chosen_pid;
}

bool sampled_read(const struct sampled *sampled, struct profile *profile, struct error *error)
{
    uint32_t first = profile->processes.count;
    if (!decode(sampled, profile, error))
        return false;
    if (sampled->chosen_pid != 0)
        readings_choose(profile, first, is_chosen, sampled);
    /* So that its binaries are looked for where it sees them. */
    for (uint32_t i = first; i < profile->processes.count; i++)
        if (profile->processes.at[i].state == PROCESS_RUNNING && sampled->is_running)
            profile->processes.at[i].pid_here =
                sampled->is_of_run ? sampled->pid : profile->processes.at[i].facts.pid;
    return profile->processes.count > first ||
           fail(error, "process %u is no longer among the samples of its run.", sampled->pid);
}

static volatile sig_atomic_t is_interrupted;

static void note_interruption(int signal)
{
    (void)signal;
    is_interrupted = true;
}

static bool watch_attached(struct sampled *sampled, uint64_t ns, struct profile *profile,
                           struct error *error)
{
    uint64_t end_ns = os_now_ns() + ns;
    for (uint64_t left; (left = ticks_since(end_ns, os_now_ns())) > 0 && !is_interrupted &&
                        !attached_has_ended(&sampled->attached);)
        os_sleep_ns(smaller_of(left, LOOK_EVERY_NS));
    return fetch(sampled, error) && sampled_read(sampled, profile, error);
}

static void await_snapshot(struct sampled *sampled, uint64_t earliest_ns)
{
    for (uint64_t seen = sampled->readings; sampled->is_running && !is_interrupted;) {
        os_sleep_ns(LOOK_EVERY_NS);
        fetch(sampled, &(struct error){0});
        if (sampled->readings > seen && os_now_ns() >= earliest_ns)
            return;
        seen = sampled->readings;
    }
}

/* The stretch lies between two snapshots: the latest, and the one that comes nearest its end. */
static bool watch_run(struct sampled *sampled, uint64_t ns, struct profile *profile,
                      struct error *error)
{
    uint64_t age_ns = smaller_of(ticks_since(os_wall_ns(), sampled->run.fetched_ns), NS_PER_SECOND);
    if (!sampled_read(sampled, profile, error))
        return false;
    uint32_t first_later = profile->processes.count;
    await_snapshot(sampled, os_now_ns() + ticks_since(ns, age_ns + NS_PER_SECOND / 2));
    return sampled_read(sampled, profile, error) &&
           (readings_subtract(profile, first_later) || fail_for_memory(error));
}

bool sampled_watch(struct sampled *sampled, uint64_t ns, struct profile *profile,
                   struct error *error)
{
    struct sigaction usual;
    is_interrupted = false;
    sigaction(SIGINT, &(struct sigaction){.sa_handler = note_interruption}, &usual);
    bool succeeded = (sampled->is_of_run ? watch_run : watch_attached)(sampled, ns, profile, error);
    sigaction(SIGINT, &usual, NULL);
    return succeeded;
}

void sampled_close(struct sampled *sampled)
{
    if (sampled->is_of_run)
        sampled_run_close(&sampled->run);
    else if (sampled->pid != 0)
        attached_close(&sampled->attached);
    free(sampled->latest.bytes);
    *sampled = (struct sampled){0};
}
