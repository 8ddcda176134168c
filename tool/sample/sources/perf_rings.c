#include "sample/sources/perf_rings.h"

#include "cli/threads.h"
#include "os/os.h"
#include "sample/sources/perf_records.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <unistd.h>

/* The last part is kept for news of tasks and code, without which later samples have no names. */
enum { MOST_QUEUED = 64 << 20, MOST_QUEUED_SAMPLES = 56 << 20 };

static size_t page_size(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

/* Edge-triggered, as the ring of a thread that has ended stays readable. */
static int wake_for(const struct perf_rings *rings, int descriptor)
{
    struct epoll_event event = {.events = EPOLLIN | EPOLLET, .data.fd = descriptor};
    return epoll_ctl(rings->filling, EPOLL_CTL_ADD, descriptor, &event) == 0 ? 0 : errno;
}

int perf_rings_open(struct perf_rings *rings)
{
    *rings = (struct perf_rings){.lock = PTHREAD_MUTEX_INITIALIZER};
    rings->filling = epoll_create1(EPOLL_CLOEXEC);
    rings->readable = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    rings->stop = eventfd(0, EFD_CLOEXEC);
    return rings->filling < 0 || rings->readable < 0 || rings->stop < 0
               ? errno
               : wake_for(rings, rings->stop);
}

int perf_rings_add(struct perf_rings *rings, int descriptor, int cpu, size_t size)
{
    struct perf_ring ring = {
        mmap(NULL, page_size() + size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0), size,
        descriptor, .cpu = cpu};
    pthread_mutex_lock(&rings->lock);
    bool is_added = ring.control != MAP_FAILED && ARRAY_APPEND(rings->all, ring);
    pthread_mutex_unlock(&rings->lock);
    if (is_added)
        return wake_for(rings, descriptor);
    if (ring.control != MAP_FAILED)
        munmap(ring.control, page_size() + size);
    close(descriptor);
    return ENOMEM;
}

/* Records and their fields are whole words, so none of those goes round the ring's end. */
static const uint64_t *word_at(const struct perf_ring *ring, size_t offset)
{
    return (const void *)((const char *)ring->control + ring->control->data_offset +
                          ((ring->read_up_to + offset) & (ring->size - 1)));
}

static void note_next_time(struct perf_ring *ring)
{
    ring->next_ns = ring->read_up_to == ring->written_up_to
                        ? UINT64_MAX
                        : *word_at(ring, perf_record_time_offset((const void *)word_at(ring, 0)));
}

static void copy_record(const struct perf_ring *ring, struct perf_batch *queue)
{
    const struct perf_event_header *record = (const void *)word_at(ring, 0);
    size_t size = perf_record_used_size(record, *word_at(ring, record->size - sizeof(uint64_t)));
    size_t before_end = smaller_of(size, ring->size - (ring->read_up_to & (ring->size - 1)));
    uint32_t at = queue->words.count;
    size_t most = record->type == PERF_RECORD_SAMPLE ? MOST_QUEUED_SAMPLES : MOST_QUEUED;
    if (at * sizeof(uint64_t) + size > most ||
        !ARRAY_GROW(queue->words, (uint32_t)(size / sizeof(uint64_t)))) {
        queue->dropped++;
        return;
    }
    memcpy(mempcpy(&queue->words.at[at], record, before_end), word_at(ring, before_end),
           size - before_end);
    ((struct perf_event_header *)&queue->words.at[at])->size = (uint16_t)size;
}

static struct perf_ring *ring_with_oldest(const struct perf_rings *rings, uint64_t until_ns)
{
    struct perf_ring *oldest = NULL;
    for (uint32_t i = 0; i < rings->all.count; i++) {
        if (rings->all.at[i].next_ns < until_ns) {
            oldest = &rings->all.at[i];
            until_ns = oldest->next_ns;
        }
    }
    return oldest;
}

/*
 * A thread may map code on one CPU and run it on another, so the rings are merged by time. What is
 * newer than this call is left, as its cause may be in a ring that was looked at too early.
 */
static void empty_rings(struct perf_rings *rings)
{
    rings->queue.until_ns = os_now_ns();
    for (uint32_t i = 0; i < rings->all.count; i++) {
        struct perf_ring *ring = &rings->all.at[i];
        ring->written_up_to = load_acquire(&ring->control->data_head);
        rings->queue.may_have_overflowed |= ring->written_up_to - ring->read_up_to > ring->size / 2;
        note_next_time(ring);
    }
    for (struct perf_ring *ring; (ring = ring_with_oldest(rings, rings->queue.until_ns));) {
        copy_record(ring, &rings->queue);
        ring->read_up_to += ((const struct perf_event_header *)word_at(ring, 0))->size;
        store_release(&ring->control->data_tail, ring->read_up_to);
        note_next_time(ring);
    }
}

static void *keep_rings_empty(void *context)
{
    struct perf_rings *rings = context;
    for (struct epoll_event event = {.data.fd = -1}; event.data.fd != rings->stop;) {
        epoll_wait(rings->filling, &event, 1, -1);
        pthread_mutex_lock(&rings->lock);
        empty_rings(rings);
        pthread_mutex_unlock(&rings->lock);
        eventfd_write(rings->readable, 1);
    }
    return NULL;
}

int perf_rings_start_thread(struct perf_rings *rings)
{
    if (rings->has_thread)
        return 0;
    int cause = thread_start_without_signals(&rings->thread, keep_rings_empty, rings);
    rings->has_thread = cause == 0;
    return cause;
}

void perf_rings_take(struct perf_rings *rings, struct perf_batch *batch)
{
    struct perf_batch empty = {.words = {batch->words.at, 0, batch->words.capacity}};
    eventfd_read(rings->readable, &(eventfd_t){0});
    pthread_mutex_lock(&rings->lock);
    empty_rings(rings);
    *batch = rings->queue;
    rings->queue = empty;
    pthread_mutex_unlock(&rings->lock);
}

void perf_rings_keep(struct perf_rings *rings, uint32_t count)
{
    for (; rings->all.count > count; rings->all.count--) {
        const struct perf_ring *ring = &rings->all.at[rings->all.count - 1];
        munmap(ring->control, page_size() + ring->size);
        close(ring->descriptor);
    }
}

void perf_rings_close(struct perf_rings *rings)
{
    if (rings->has_thread) {
        eventfd_write(rings->stop, 1);
        pthread_join(rings->thread, NULL);
    }
    perf_rings_keep(rings, 0);
    close(rings->filling);
    close(rings->readable);
    close(rings->stop);
    free(rings->all.at);
    free(rings->queue.words.at);
}
