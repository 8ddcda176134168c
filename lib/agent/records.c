#include "agent/records.h"

#include "agent/shared_file.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <time.h>

struct channel *channel;
static bool has_given_up;

bool records_can_connect(const char *address)
{
    return shared_file_find(address, &(size_t){0}) != NULL;
}

void records_connect(const char *address)
{
    size_t size;
    const char *path = shared_file_find(address, &size);
    long descriptor =
        path && size > sizeof *channel ? SYSTEM_CALL(SYS_open, path, O_RDWR | O_CLOEXEC) : -1;
    if (descriptor < 0)
        return;
    long memory = SYSTEM_CALL(SYS_mmap, 0, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor);
    SYSTEM_CALL(SYS_close, descriptor);
    if (memory < 0)
        return;
    SYSTEM_CALL(SYS_madvise, memory, size, MADV_DONTDUMP);
    if (((struct channel *)memory)->magic == CHANNEL_MAGIC)
        channel = (struct channel *)memory;
    else
        SYSTEM_CALL(SYS_munmap, memory, size);
}

bool records_are_wanted(void)
{
    return channel && !load_relaxed(&has_given_up) && !load_relaxed(&channel->is_closed);
}

void records_give_up(void)
{
    record_tell(RECORD_GIVEN_UP, 0);
    store_relaxed(&has_given_up, true);
}

static uint64_t read_clock_ns(clockid_t clock)
{
    struct timespec time = {0, 0};
    SYSTEM_CALL(SYS_clock_gettime, clock, &time);
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

/* The lowest that is free, so that few pages are ever touched. */
static struct record *take_slot(uint32_t first, uint32_t count, uint32_t tid)
{
    for (uint32_t slot = first; slot < first + count; slot++) {
        uint32_t state = load_relaxed(&channel->states[slot]);
        if (state == SLOT_FREE && compare_and_swap(&channel->states[slot], &state, tid))
            return (struct record *)((char *)channel + channel_slot_offset(slot));
    }
    fetch_and_add(&channel->records_lost, 1);
    return NULL;
}

void *record_start(enum record_kind kind)
{
    if (!records_are_wanted())
        return NULL;
    uint32_t tid = (uint32_t)SYSTEM_CALL(SYS_gettid);
    struct record *record = kind == RECORD_SAMPLE
                                ? take_slot(NEWS_SLOTS, channel->sample_slots, tid)
                                : take_slot(0, NEWS_SLOTS, tid);
    if (!record)
        return NULL;
    record->kind = kind;
    record->pid = (uint32_t)SYSTEM_CALL(SYS_getpid);
    record->tid = tid;
    record->parent_tid = 0;
    record->time_ns = read_clock_ns(CLOCK_MONOTONIC);
    record->used_ns =
        kind == RECORD_END || kind == RECORD_EXIT ? read_clock_ns(CLOCK_THREAD_CPUTIME_ID) : 0;
    SYSTEM_CALL(SYS_prctl, PR_GET_NAME, record->name);
    return record;
}

void record_finish(struct record *record)
{
    size_t offset = (size_t)((char *)record - (char *)channel);
    size_t slot = record->kind == RECORD_SAMPLE
                      ? NEWS_SLOTS + (offset - channel_slot_offset(NEWS_SLOTS)) / SAMPLE_SLOT_SIZE
                      : (offset - channel_slot_offset(0)) / NEWS_SLOT_SIZE;
    record->serial = fetch_and_add(&channel->next_serial, 1);
    store_release(&channel->states[slot], SLOT_READY);
}

void record_tell(enum record_kind kind, uint32_t parent_tid)
{
    struct record *record = record_start(kind);
    if (record) {
        record->parent_tid = parent_tid;
        record_finish(record);
    }
}
