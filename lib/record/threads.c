#include "record/threads.h"

#include "os/sanitizer.h"
#include "record/durations.h"
#include "record/roster.h"
#include "record/stack.h"
#include "record/steps.h"
#include "record/timekeeper.h"

#include <string.h>

enum { THREADS_KEPT_APART = 256, THREAD_RECORDS_FOR_THE_ENDED = 512 };

static const char *name_of_others(const struct recorder *recorder)
{
    return recorder->fiber ? "(other fibers)" : "(other threads)";
}

static bool record_is_named(const struct region_thread *thread, const char *name)
{
    const char *own = thread->names[load_acquire(&thread->name_in_use) & 1];
    for (size_t i = 0; i < REGION_THREAD_NAME_SIZE; i++) {
        if (load_relaxed(&own[i]) != name[i])
            return false;
        if (name[i] == '\0')
            break;
    }
    return true;
}

static void name_record(struct region_thread *thread, const char *name)
{
    uint32_t slot = (thread->name_in_use + 1) & 1;
    size_t i = 0;
    do
        store_relaxed(&thread->names[slot][i], name[i]);
    while (name[i++] != '\0');
    store_release(&thread->name_in_use, slot);
}

void threads_copy_name(char to[REGION_THREAD_NAME_SIZE], const char *name)
{
    size_t length = strnlen(name, REGION_THREAD_NAME_SIZE - 1);
    /* A long name is cut between characters. */
    for (int back = 0; back < 3 && length > 0 && (name[length] & 0xc0) == 0x80; back++)
        length--;
    copy_for_others(to, name, length);
    to[length] = '\0';
}

static void take_os_name(struct recorder *recorder)
{
    if (recorder->is_named)
        return;
    if (os_is_main_thread())
        memcpy(recorder->name, "main", sizeof "main");
    else
        os_thread_name(recorder->name, sizeof recorder->name);
}

void threads_note_os_name(struct recorder *recorder)
{
    hide_from_sanitizer(true);
    take_os_name(recorder);
    hide_from_sanitizer(false);
    if (recorder->thread->shared.thread_count == 1)
        name_record(&recorder->thread->shared, recorder->name);
}

bool threads_create_unlisted(struct recorder *recorder)
{
    struct region *region = &recorder->anchor->region;
    struct region_chunk chunk = {0, 0};
    uint32_t offset = allocate_before_history(recorder->anchor, &chunk,
                                              sizeof(struct thread_record), ROOM_FOR_ESSENTIALS);
    if (offset == 0)
        return false;
    struct thread_record *thread = REGION_AT(thread_record, region->shared.memory, offset);
    thread->chunk = chunk;
    thread->shared.thread_count = 1;
    recorder_bind(recorder, thread);
    durations_drop_pending(recorder);
    uint32_t root = steps_create_root(recorder);
    if (root != 0 && stack_create(recorder, root))
        return true;
    recorder->thread = NULL;
    return false;
}

static bool create_listed_record(struct recorder *recorder)
{
    if (!threads_create_unlisted(recorder))
        return false;
    struct region_header *header = region_header(&recorder->anchor->region);
    struct region_thread *thread = &recorder->thread->shared;
    thread->tid = os_tid();
    thread->is_fiber = recorder->fiber != NULL;
    name_record(thread, recorder->name);
    thread->next = load_acquire(&header->first_thread);
    while (!compare_and_swap(&header->first_thread, &thread->next,
                             (uint32_t)((char *)thread - recorder->base)))
        continue;
    return true;
}

static bool take_ended_record(struct recorder *recorder, struct thread_record *thread)
{
    uint32_t ended = THREAD_ENDED;
    if (!compare_and_swap(&thread->shared.state, &ended, THREAD_CHANGING_HANDS))
        return false;
    fetch_and_add(&recorder->anchor->unforked->ended_threads, UINT32_MAX);
    recorder_bind(recorder, thread);
    if (!recorder->ended_thread)
        add_alone(&thread->shared.thread_count, 1);
    store_relaxed(&thread->shared.tid, os_tid());
    store_relaxed(&thread->shared.is_fiber, recorder->fiber != NULL);
    store_release(&thread->shared.state, THREAD_RUNNING);
    return true;
}

/* Goes on in the record of a thread that has ended: one of that name, or any if it is NULL. */
static bool join_pool(struct recorder *recorder, const char *name)
{
    const struct region *region = &recorder->anchor->region;
    if (load_relaxed(&recorder->unforked->ended_threads) == 0)
        return false;
    for (uint32_t offset = load_acquire(&region_header(region)->first_thread); offset != 0;) {
        struct thread_record *thread = REGION_AT(thread_record, region->shared.memory, offset);
        if (load_acquire(&thread->shared.state) == THREAD_ENDED &&
            (!name || record_is_named(&thread->shared, name)) &&
            (!name || load_relaxed(&thread->shared.is_fiber) == (recorder->fiber != NULL)) &&
            take_ended_record(recorder, thread)) {
            name_record(&thread->shared, name ? name : name_of_others(recorder));
            return true;
        }
        offset = thread->shared.next;
    }
    return false;
}

static bool choose_record(struct recorder *recorder)
{
    struct thread_record *own = recorder->ended_thread;
    if (own &&
        (recorder->fiber ? load_relaxed(&own->shared.is_fiber)
                         : load_relaxed(&own->shared.tid) == os_tid()) &&
        take_ended_record(recorder, own))
        return true;
    uint32_t ended = load_relaxed(&recorder->unforked->ended_threads);
    bool is_tight = !region_has_room(&recorder->anchor->region, 0, ROOM_FOR_LUXURIES);
    if ((is_tight || ended >= THREADS_KEPT_APART) && join_pool(recorder, recorder->name))
        return true;
    if ((is_tight || ended >= THREAD_RECORDS_FOR_THE_ENDED) &&
        (join_pool(recorder, name_of_others(recorder)) || join_pool(recorder, NULL)))
        return true;
    return create_listed_record(recorder);
}

bool threads_acquire(struct recorder *recorder)
{
    bool was_forked =
        recorder->generation != 0 && recorder->generation != recorder->unforked->generation;
    if (was_forked)
        recorder->ended_thread = NULL;
    recorder->thread = NULL;
    take_os_name(recorder);
    roster_watch_thread(recorder);
    if (!choose_record(recorder))
        return false;
    if (recorder->saved_stack) {
        stack_reopen(recorder, timekeeper_settle(recorder), was_forked);
    } else if (was_forked) {
        /* No handler saved the open zones, so no end can be called unmatched. */
        recorder->misses_calls = true;
        add_skipped_begins(innermost_zone(recorder), INT32_MAX / OPEN_SKIPPED_BEGIN);
    }
    return true;
}

void threads_give_up(struct recorder *recorder)
{
    struct thread_record *thread = recorder->thread;
    stack_empty(recorder);
    recorder->ended_thread = thread;
    recorder->thread = NULL;
    fetch_and_add(&recorder->anchor->unforked->ended_threads, 1);
    fetch_and_add(&thread->endings, 1);
    store_release(&thread->shared.state, THREAD_ENDED);
}

void threads_publish_name(struct recorder *recorder)
{
    struct region_thread *thread = &recorder->thread->shared;
    if (record_is_named(thread, recorder->name))
        return;
    if (thread->thread_count == 1) {
        name_record(thread, recorder->name);
        return;
    }
    struct os_shield shield;
    os_raise_shield(&shield);
    timekeeper_settle(recorder);
    if (!recorder->saved_stack && stack_save(recorder, false)) {
        add_alone(&thread->thread_count, UINT32_MAX);
        threads_give_up(recorder);
        recorder->ended_thread = NULL;
        threads_acquire(recorder);
    }
    os_lower_shield(&shield);
}
