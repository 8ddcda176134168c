#include "sample/perf_source.h"

#include "os/os.h"
#include "sample/perf_records.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { LARGEST_RING = 8 << 20, SMALLEST_RING = 64 << 10, MOST_IN_ALL_RINGS = 128 << 20 };

static size_t page_size(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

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
                                    .wakeup_watermark = (uint32_t)(source->ring_size / 4)};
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

static void close_rings(struct perf_source *source)
{
    for (; source->rings.count > 0; source->rings.count--) {
        const struct perf_ring *ring = &source->rings.at[source->rings.count - 1];
        if (ring->control != MAP_FAILED)
            munmap(ring->control, page_size() + source->ring_size);
        close(ring->descriptor);
    }
}

/* A ring belongs to an idle event of lapse's own, so that it outlasts every sampled thread. */
static int open_rings(struct perf_source *source, int cpus)
{
    for (int cpu = 0; cpu < cpus; cpu++) {
        struct perf_event_attr idle = describe_event(source, PERF_COUNT_SW_DUMMY);
        struct perf_ring ring = {.descriptor = open_event(&idle, 0, cpu), .cpu = cpu};
        if (ring.descriptor < 0 && errno == ENODEV)
            continue;
        if (ring.descriptor < 0)
            return errno;
        ring.control = mmap(NULL, page_size() + source->ring_size, PROT_READ | PROT_WRITE,
                            MAP_SHARED, ring.descriptor, 0);
        int cause = ring.control == MAP_FAILED ? errno : 0;
        if (!ARRAY_APPEND(source->rings, ring))
            return ENOMEM;
        if (cause != 0)
            return cause;
        epoll_ctl(source->readable, EPOLL_CTL_ADD, ring.descriptor,
                  &(struct epoll_event){.events = EPOLLIN});
    }
    return 0;
}

int perf_source_open(struct perf_source *source)
{
    int cpus = (int)sysconf(_SC_NPROCESSORS_CONF);
    source->readable = epoll_create1(EPOLL_CLOEXEC);
    struct perf_event_attr trial = describe_event(source, PERF_COUNT_SW_CPU_CLOCK);
    int cause = source->readable < 0 ? errno : try_event(trial);
    if (cause != 0)
        return cause;
    trial.build_id = 1;
    source->has_build_ids = try_event(trial) == 0;
    trial.build_id = trial.exclude_kernel = 0;
    source->sees_kernel = try_event(trial) == 0;
    /* Rings are locked memory, of which a user may have little. */
    for (source->ring_size = LARGEST_RING;; source->ring_size /= 2) {
        cause = source->ring_size * (size_t)cpus > MOST_IN_ALL_RINGS ? ENOMEM
                                                                     : open_rings(source, cpus);
        if (cause == 0 || source->ring_size == SMALLEST_RING)
            return cause;
        close_rings(source);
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
    struct perf_event_attr watcher = describe_event(source, PERF_COUNT_SW_TASK_CLOCK);
    watcher.mmap = watcher.mmap2 = watcher.comm = watcher.comm_exec = watcher.task = 1;
    watcher.inherit_stat = 1;
    watcher.build_id = source->has_build_ids;
    for (uint32_t i = 0; i < source->rings.count; i++) {
        int event = add_event(watcher, tid, &source->rings.at[i], true, waits_for_exec);
        if (event < 0 || !ARRAY_APPEND(source->watchers, event))
            return errno;
        for (enum pace pace = 0; pace < PACES && source->periods_ns[pace] > 0; pace++) {
            struct perf_event_attr timer = describe_event(source, PERF_COUNT_SW_CPU_CLOCK);
            timer.sample_period = source->periods_ns[pace];
            event =
                add_event(timer, tid, &source->rings.at[i], pace == source->pace, waits_for_exec);
            if (event < 0 || !ARRAY_APPEND(source->events[pace], event))
                return errno;
        }
    }
    return 0;
}

void perf_source_set_pace(struct perf_source *source, enum pace pace)
{
    for (uint32_t i = 0; pace != source->pace && i < source->events[pace].count; i++) {
        ioctl(source->events[source->pace].at[i], PERF_EVENT_IOC_DISABLE, 0);
        ioctl(source->events[pace].at[i], PERF_EVENT_IOC_ENABLE, 0);
    }
    source->pace = pace;
}

/* A record that goes round the ring's end is copied. Returns NULL if there is none. */
static const struct perf_event_header *next_record(const struct perf_source *source,
                                                   const struct perf_ring *ring)
{
    static uint64_t copy[(UINT16_MAX + 1) / sizeof(uint64_t)];
    const char *bytes = (const char *)ring->control + ring->control->data_offset;
    size_t at = (size_t)(ring->read_up_to % source->ring_size);
    const struct perf_event_header *record = (const void *)(bytes + at);
    if (ring->read_up_to == ring->written_up_to)
        return NULL;
    size_t before_end = source->ring_size - at;
    if (record->size <= before_end)
        return record;
    memcpy(mempcpy(copy, record, before_end), bytes, record->size - before_end);
    return (const void *)copy;
}

static struct perf_ring *ring_with_oldest(struct perf_source *source, uint64_t until_ns)
{
    struct perf_ring *oldest = NULL;
    for (uint32_t i = 0; i < source->rings.count; i++) {
        const struct perf_event_header *record = next_record(source, &source->rings.at[i]);
        if (record && perf_record_time(record) < until_ns) {
            oldest = &source->rings.at[i];
            until_ns = perf_record_time(record);
        }
    }
    return oldest;
}

/*
 * A thread may map code on one CPU and run it on another, so the rings are merged by time. What is
 * newer than this call is left, as its cause may be in a ring that was looked at too early.
 */
void perf_source_drain(struct perf_source *source, struct tracker *tracker)
{
    uint64_t until_ns = os_now_ns();
    for (uint32_t i = 0; i < source->rings.count; i++)
        source->rings.at[i].written_up_to = load_acquire(&source->rings.at[i].control->data_head);
    for (struct perf_ring *ring; (ring = ring_with_oldest(source, until_ns));) {
        const struct perf_event_header *record = next_record(source, ring);
        perf_record_deliver(record, tracker);
        ring->read_up_to += record->size;
        store_release(&ring->control->data_tail, ring->read_up_to);
    }
}

uint64_t perf_source_used_ns(const struct perf_source *source)
{
    uint64_t sum = 0;
    for (uint32_t i = 0; i < source->watchers.count; i++) {
        uint64_t ns;
        sum += read(source->watchers.at[i], &ns, sizeof ns) == sizeof ns ? ns : 0;
    }
    return sum;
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
    close_rings(source);
    close(source->readable);
    free(source->watchers.at);
    free(source->rings.at);
}
