#include "sample/attach.h"

#include "os/linux/proc.h"
#include "os/os.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/resource.h>

static bool explain_refusal(const char *label, int cause, struct error *error)
{
    enum { LAXEST_THAT_FORBIDS = 3 };
    char setting[16];
    if (cause == ESRCH)
        return fail(error, "%s ended before it could be sampled.", label);
    if (cause == EMFILE || cause == ENFILE) {
        fail(error, "%s has too many threads for the limit on open files.", label);
        return advise(error, "Sampling needs two files for each thread and CPU. Raise the hard "
                             "limit, which `ulimit -Hn` shows.");
    }
    if (cause != EACCES && cause != EPERM && cause != ENOSYS)
        return fail(error, "cannot sample %s: %s.", label, strerror(cause));
    read_system_file("/proc/sys/kernel/perf_event_paranoid", setting, sizeof setting);
    fail(error, "cannot sample %s: this system denies perf_event_open.", label);
    return advise(error, "%s Or start the program with `lapse run`, which works without it.",
                  strtol(setting, NULL, 10) >= LAXEST_THAT_FORBIDS && cause == EACCES
                      ? "Allow it with `sudo sysctl kernel.perf_event_paranoid=2`."
                      : "If this is a container, run lapse on its host, or give the container "
                        "--cap-add PERFMON.");
}

static void tell_mappings(struct attachment *attachment, const task_ids *threads)
{
    for (uint32_t i = 0; i < threads->count; i++)
        if (running_tell_mappings(&attachment->sampler.tracker, attachment->pid, threads->at[i]))
            return;
}

/* Returns 0 or an errno value. */
static int follow_unknown_threads(struct attachment *attachment, const task_ids *threads,
                                  uint32_t *followed)
{
    struct tracker *tracker = &attachment->sampler.tracker;
    for (uint32_t i = 0; i < threads->count; i++) {
        uint32_t tid = threads->at[i];
        if (tasks_find_thread(&tracker->tasks, tid))
            continue;
        running_tell_thread(tracker, attachment->pid, tid);
        int cause = perf_source_follow(&attachment->sampler.perf, tid, false);
        if (cause == ESRCH)
            tracker_end(tracker, tid, os_now_ns());
        else if (cause != 0)
            return cause;
        *followed += cause == 0;
    }
    return 0;
}

/*
 * A followed thread hands its events on to those that it starts, and the kernel tells of them.
 * Any other thread is followed by name, until a listing holds none such.
 */
static int follow_threads(struct attachment *attachment)
{
    /* A new thread is listed a moment before the kernel tells of it. */
    enum { TOLD_WITHIN_NS = 2000000 };
    task_ids threads = {0};
    uint32_t followed = 0;
    int cause = 0;
    for (bool is_done = false; !is_done;) {
        uint32_t before = followed;
        cause = running_list_threads(attachment->pid, &threads) ? 0 : ENOMEM;
        if (followed > 0) {
            os_sleep_ns(TOLD_WITHIN_NS);
            perf_source_drain(&attachment->sampler.perf, &attachment->sampler.tracker);
        }
        cause = cause != 0 ? cause : follow_unknown_threads(attachment, &threads, &followed);
        is_done = cause != 0 || followed == before;
        /* After the events are open, so that nothing can be mapped in between. */
        if (!is_done)
            tell_mappings(attachment, &threads);
    }
    free(threads.at);
    return cause == 0 && followed == 0 ? ESRCH : cause;
}

static uint64_t raise_file_limit(void)
{
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
    return files.rlim_cur;
}

/* It takes one more event for each thread and CPU, and each change of pace goes through them all.
 */
static bool has_room_for_fast_pace(uint32_t pid, uint64_t most_files)
{
    enum { MOST_EVENTS = 4096 };
    task_ids threads = {0};
    running_list_threads(pid, &threads);
    free(threads.at);
    uint64_t events =
        (uint64_t)threads.count * (uint64_t)sysconf(_SC_NPROCESSORS_CONF) * (1 + PACES);
    return events <= smaller_of(MOST_EVENTS, most_files / 2);
}

bool attach_start(struct attachment *attachment, uint32_t pid, uint32_t rate, const char *label,
                  struct error *error)
{
    uint64_t most_files = raise_file_limit();
    attachment->pid = pid;
    if (rate > HIGHEST_RATE) {
        fail(error, "lapse cannot take %u samples a second.", rate);
        return advise(error, "Give --rate a number up to %d.", HIGHEST_RATE);
    }
    if (rate == 0 && !has_room_for_fast_pace(pid, most_files))
        rate = USUAL_RATE;
    if (!sampler_open(&attachment->sampler, rate, error))
        return explain_refusal(label, attachment->sampler.refusal, error);
    tracker_measure_waits(&attachment->sampler.tracker, pid, pid);
    int cause =
        running_list_children(pid, &attachment->old_children) ? follow_threads(attachment) : ENOMEM;
    running_account(pid, &attachment->before);
    attachment->seen = attachment->before;
    return cause == 0 || explain_refusal(label, cause, error);
}

static struct cpu_time time_since(struct cpu_time now, struct cpu_time before)
{
    uint64_t sum_ns = ticks_since(cpu_time_sum(now), cpu_time_sum(before));
    uint64_t kernel_ns = smaller_of(ticks_since(now.kernel_ns, before.kernel_ns), sum_ns);
    return (struct cpu_time){sum_ns - kernel_ns, kernel_ns};
}

static struct cpu_time time_of_both(struct cpu_time a, struct cpu_time b)
{
    return (struct cpu_time){a.user_ns + b.user_ns, a.kernel_ns + b.kernel_ns};
}

/* Returns whether there were any. */
static bool forget_ended_children(task_ids *children, uint32_t pid)
{
    uint32_t count = children->count;
    for (uint32_t i = count; i-- > 0;)
        if (running_parent(children->at[i]) != pid)
            children->at[i] = children->at[--children->count];
    return children->count < count;
}

static void look_at_account(struct attachment *attachment)
{
    struct cpu_time earlier = attachment->seen.children;
    attachment->looked_ns = os_now_ns();
    running_account(attachment->pid, &attachment->seen);
    struct cpu_time gain = time_since(attachment->seen.children, earlier);
    /* An old child brings the time of its whole life into the account. */
    if (cpu_time_sum(gain) > 0 &&
        !forget_ended_children(&attachment->old_children, attachment->pid))
        attachment->of_new_children = time_of_both(attachment->of_new_children, gain);
}

void attach_work_until_readable(struct attachment *attachment, int descriptor)
{
    /* The account goes with the process, which may end at any moment. */
    enum { LOOK_EVERY_NS = 50000000 };
    struct sampler *sampler = &attachment->sampler;
    struct pollfd sources[] = {{descriptor, POLLIN, 0}, {sampler_descriptor(sampler), POLLIN, 0}};
    while (sources[0].revents == 0) {
        poll(sources, COUNT_OF(sources), sampler_patience_ms(sampler));
        sampler_catch_up(sampler);
        if (os_now_ns() - attachment->looked_ns > LOOK_EVERY_NS)
            look_at_account(attachment);
    }
}

/* The process's account, without the threads that the tracker can still look at itself. */
static struct cpu_time time_of_ended_tasks(struct attachment *attachment)
{
    const struct tasks *tasks = &attachment->sampler.tracker.tasks;
    look_at_account(attachment);
    struct cpu_time ended = time_since(attachment->seen.threads, attachment->before.threads);
    for (uint32_t i = 0; i < tasks->threads.count; i++) {
        struct tracked_thread *thread = &tasks->threads.at[i];
        if (thread->tid == 0 || thread->ended_ns != 0 ||
            tasks->processes.at[thread->process].pid != attachment->pid)
            continue;
        account_look(&thread->account, attachment->pid, thread->tid);
        ended = time_since(ended, time_since(thread->account.seen, thread->account.before));
    }
    return time_of_both(ended, attachment->of_new_children);
}

bool attach_read(struct attachment *attachment, struct profile *profile, struct error *error)
{
    return sampler_read(&attachment->sampler, time_of_ended_tasks(attachment), profile, error);
}
