#include "sample/sources/perf_source.h"

#include "os/os.h"
#include "sample/sources/perf_records.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { LARGEST_RING = 8 << 20, SMALLEST_RING = 16 << 10, MOST_IN_ALL_RINGS = 128 << 20 };
enum { READ_LOST = 1 << 4 }; /* PERF_FORMAT_LOST, which older headers lack */

static struct perf_event_attr describe_event(const struct perf_source *source, uint64_t kind)
{
    /* Each sample takes the whole of this in the ring, however shallow its stack. */
    enum { SAMPLES_IN_RING = 64, LEAST_STACK = 4 << 10, MOST_STACK = 32 << 10 };
    struct perf_event_attr event = {.type = PERF_TYPE_SOFTWARE,
                                    .size = sizeof event,
                                    .config = kind,
                                    .exclude_kernel = !source->sees_kernel,
                                    .exclude_hv = 1,
                                    .watermark = 1,
                                    .wakeup_watermark = (uint32_t)(source->ring_size / 8)};
    perf_records_describe(
        &event, (uint32_t)larger_of(LEAST_STACK,
                                    smaller_of(source->ring_size / SAMPLES_IN_RING, MOST_STACK)));
    return event;
}

static int open_event(struct perf_event_attr *event, uint32_t tid, int cpu)
{
    return (int)syscall(SYS_perf_event_open, event, tid, cpu, -1, PERF_FLAG_FD_CLOEXEC);
}

/* Returns 0 or an errno value. */
static int try_event(struct perf_event_attr event)
{
    int descriptor = open_event(&event, 0, -1);
    return descriptor < 0 ? errno : close(descriptor);
}

/* A thread's time takes 40 bytes. */
static size_t size_of_times_ring(const struct perf_source *source)
{
    enum { LARGEST = 256 << 10 };
    return (size_t)larger_of((size_t)sysconf(_SC_PAGESIZE),
                             smaller_of(source->ring_size / 4, LARGEST));
}

static int add_ring(struct perf_source *source, struct perf_event_attr owner, uint32_t tid, int cpu,
                    size_t size)
{
    owner.wakeup_watermark = (uint32_t)(size / 8);
    int descriptor = open_event(&owner, tid, cpu);
    return descriptor < 0 ? errno : perf_rings_add(&source->rings, descriptor, cpu, size);
}

/* A ring belongs to an idle event of lapse's own, so that it outlasts every sampled thread. */
static int open_rings(struct perf_source *source, int cpus)
{
    struct perf_event_attr idle = describe_event(source, PERF_COUNT_SW_DUMMY);
    int cause = 0;
    for (int cpu = 0; cpu < cpus && (cause == 0 || cause == ENODEV); cpu++)
        cause = add_ring(source, idle, 0, cpu, source->ring_size);
    uint32_t count = source->rings.all.count;
    /* Room must be left for that of perf_source_time_threads. */
    if (cause == 0 || cause == ENODEV)
        cause = add_ring(source, idle, 0, -1, size_of_times_ring(source));
    perf_rings_keep(&source->rings, cause == 0 ? count : 0);
    return cause;
}

/* Better known now, while there is another way to sample, than when the program has started. */
static bool has_descriptors_for(int cpus)
{
    enum { FOR_EACH_CPU = 2 + PACES, FOR_THE_REST = 32 };
    struct rlimit limit;
    return getrlimit(RLIMIT_NOFILE, &limit) != 0 ||
           limit.rlim_max >= (rlim_t)cpus * FOR_EACH_CPU + FOR_THE_REST;
}

int perf_source_open(struct perf_source *source)
{
    int cpus = (int)sysconf(_SC_NPROCESSORS_CONF);
    struct perf_event_attr trial = describe_event(source, PERF_COUNT_SW_CPU_CLOCK);
    int cause = perf_rings_open(&source->rings);
    if (cause != 0 || (cause = has_descriptors_for(cpus) ? try_event(trial) : EMFILE) != 0)
        return cause;
    trial.read_format = READ_LOST;
    source->counts_losses = try_event(trial) == 0;
    trial.read_format = 0;
    trial.build_id = 1;
    source->has_build_ids = try_event(trial) == 0;
    trial.build_id = trial.exclude_kernel = 0;
    source->sees_kernel = try_event(trial) == 0;
    /* Rings are locked memory, of which a user may have little. */
    for (source->ring_size = LARGEST_RING;; source->ring_size /= 2) {
        cause = source->ring_size * (size_t)cpus > MOST_IN_ALL_RINGS ? ENOMEM
                                                                     : open_rings(source, cpus);
        if (cause != ENOMEM || source->ring_size == SMALLEST_RING)
            return cause;
    }
}

/* Returns the descriptor, or -1. */
static int add_event(struct perf_event_attr event, uint32_t tid, const struct perf_ring *ring,
                     bool is_on, bool waits_for_exec)
{
    event.inherit = event.disabled = 1;
    event.enable_on_exec = is_on && waits_for_exec;
    int descriptor = open_event(&event, tid, ring->cpu);
    if (descriptor >= 0)
        ioctl(descriptor, PERF_EVENT_IOC_SET_OUTPUT, ring->descriptor);
    if (descriptor >= 0 && is_on && !waits_for_exec)
        ioctl(descriptor, PERF_EVENT_IOC_ENABLE, 0);
    return descriptor;
}

int perf_source_follow(struct perf_source *source, uint32_t tid, bool waits_for_exec)
{
    struct perf_event_attr watcher = describe_event(source, PERF_COUNT_SW_DUMMY);
    watcher.mmap = watcher.mmap2 = watcher.comm = watcher.comm_exec = watcher.task = 1;
    watcher.build_id = source->has_build_ids;
    for (uint32_t i = 0; i < source->rings.all.count; i++) {
        const struct perf_ring *ring = &source->rings.all.at[i];
        if (ring->cpu < 0)
            continue;
        int event = add_event(watcher, tid, ring, true, waits_for_exec);
        if (event < 0 || !ARRAY_APPEND(source->watchers, event))
            return errno;
        for (enum pace pace = 0; pace < PACES && source->periods_ns[pace] > 0; pace++) {
            struct perf_event_attr timer = describe_event(source, PERF_COUNT_SW_CPU_CLOCK);
            timer.sample_period = source->periods_ns[pace];
            timer.read_format = source->counts_losses ? READ_LOST : 0;
            event = add_event(timer, tid, ring, pace == source->pace, waits_for_exec);
            if (event < 0 || !ARRAY_APPEND(source->events[pace], event))
                return errno;
        }
    }
    return perf_rings_start_thread(&source->rings);
}

/*
 * The kernel tells a thread's time from whichever CPU it ends on, one thread at a time. In the ring
 * of another CPU that would collide with a sample, so it gets a ring of its own. It does not tell
 * the first thread's time, so the ring's owner counts that.
 */
void perf_source_time_threads(struct perf_source *source, uint32_t tid)
{
    struct perf_event_attr clock = describe_event(source, PERF_COUNT_SW_TASK_CLOCK);
    clock.disabled = clock.enable_on_exec = 1;
    if (add_ring(source, clock, tid, -1, size_of_times_ring(source)) != 0)
        return;
    const struct perf_ring *ring = &source->rings.all.at[source->rings.all.count - 1];
    source->timed_tid = tid;
    source->timed_clock = ring->descriptor;
    clock.inherit_stat = 1;
    int event = add_event(clock, tid, ring, true, true);
    if (event >= 0 && !ARRAY_APPEND(source->watchers, event))
        close(event);
}

/* A thread that is just being made can miss a change, so each is made twice. */
void perf_source_set_pace(struct perf_source *source, enum pace pace)
{
    bool is_new = pace != source->pace;
    for (uint32_t i = 0; (is_new || source->has_new_pace) && i < source->events[pace].count; i++) {
        ioctl(source->events[PACES - 1 - pace].at[i], PERF_EVENT_IOC_DISABLE, 0);
        ioctl(source->events[pace].at[i], PERF_EVENT_IOC_ENABLE, 0);
    }
    source->pace = pace;
    source->has_new_pace = is_new;
}

static void tell_first_threads_time(struct perf_source *source, struct tracker *tracker)
{
    const struct tracked_thread *thread = tasks_find_thread(&tracker->tasks, source->timed_tid);
    uint64_t ns;
    if (!thread || thread->ended_ns == 0)
        return;
    if (read(source->timed_clock, &ns, sizeof ns) == sizeof ns)
        tracker_add_used(tracker, source->timed_tid, ns);
    source->timed_tid = 0;
}

static uint64_t count_losses(const struct perf_source *source)
{
    uint64_t lost = 0;
    for (enum pace pace = 0; pace < PACES; pace++) {
        for (uint32_t i = 0; i < source->events[pace].count; i++) {
            struct {
                uint64_t ns, lost;
            } counts;
            if (read(source->events[pace].at[i], &counts, sizeof counts) == sizeof counts)
                lost += counts.lost;
        }
    }
    return lost;
}

/*
 * The kernel tells of a loss with the ring's next record, which never comes if the program has left
 * that CPU for good. Asking interrupts the program, so it is done only after a ring has filled.
 */
static void add_untold_losses(struct perf_source *source, struct tracker *tracker)
{
    if (source->counts_losses && source->batch.may_have_overflowed)
        source->lost_by_count = count_losses(source);
    uint64_t told = tracker->samples_lost - source->lost_untold;
    tracker->samples_lost = larger_of(told, source->dropped + source->lost_by_count);
    source->lost_untold = tracker->samples_lost - told;
}

void perf_source_drain(struct perf_source *source, struct tracker *tracker)
{
    struct perf_batch *batch = &source->batch;
    perf_rings_take(&source->rings, batch);
    tracker->samples_lost += batch->dropped;
    source->dropped += batch->dropped;
    for (uint32_t at = 0; at < batch->words.count;) {
        const struct perf_event_header *record = (const void *)&batch->words.at[at];
        perf_record_deliver(record, tracker);
        if (record->type == PERF_RECORD_EXIT)
            tell_first_threads_time(source, tracker);
        at += record->size / (uint32_t)sizeof(uint64_t);
    }
    add_untold_losses(source, tracker);
}

void perf_source_close(struct perf_source *source)
{
    for (enum pace pace = 0; pace < PACES; pace++) {
        for (uint32_t i = 0; i < source->events[pace].count; i++)
            close(source->events[pace].at[i]);
        free(source->events[pace].at);
    }
    for (uint32_t i = 0; i < source->watchers.count; i++)
        close(source->watchers.at[i]);
    perf_rings_close(&source->rings);
    free(source->watchers.at);
    free(source->batch.words.at);
}
