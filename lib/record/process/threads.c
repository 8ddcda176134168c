#include "record/process/threads.h"

#include "os/sanitizer.h"
#include "record/stack/durations.h"
#include "record/stack/saved_stack.h"
#include "record/stack/stack.h"
#include "record/stack/steps.h"
#include "record/stack/thread_clock.h"
#include "record/stack/timekeeper.h"
#include "record/state/room.h"

#include <string.h>

/* Numbers of ended threads' records. */
enum {
    THREADS_KEPT_APART = 256,
    THREADS_THAT_MAY_BE_RENAMED = 384, /* later records are pools, so that new names find room */
    THREAD_RECORDS_FOR_THE_ENDED = 512
};

enum { FIRST_NAME_CHECKS = 64 };

static const char *name_of_others(const struct recorder *recorder)
{
    return recorder->fibers.running ? "(other fibers)" : "(other threads)";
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
    if (recorder->owner.is_named)
        return;
    if (os_is_main_thread())
        memcpy(recorder->owner.name, "main", sizeof "main");
    else
        os_thread_name(recorder->owner.name, sizeof recorder->owner.name);
}

bool threads_create_unlisted(struct recorder *recorder)
{
    struct region *region = &recorder->anchor->region;
    struct region_chunk chunk = {0, 0};
    uint32_t offset = room_allocate(recorder->anchor, &chunk,
                                    round_up_to(sizeof(struct thread_record), REGION_ALIGNMENT),
                                    ROOM_FOR_ESSENTIALS);
    if (offset == 0)
        return false;
    struct thread_record *thread = REGION_AT(thread_record, region->shared.memory, offset);
    thread->chunk = chunk;
    thread->shared.thread_count = 1;
    recorder_bind(recorder, thread);
    durations_drop_pending(recorder);
    if (steps_create_root(recorder) && stack_create(recorder))
        return true;
    recorder->thread = NULL;
    return false;
}

static bool create_listed_record(struct recorder *recorder, const char *name, bool is_pool)
{
    if (!threads_create_unlisted(recorder))
        return false;
    struct region_header *header = region_header(&recorder->anchor->region);
    struct region_thread *thread = &recorder->thread->shared;
    thread->tid = os_tid();
    thread->is_fiber = recorder->fibers.running != NULL;
    recorder->thread->is_pool = is_pool;
    name_record(thread, name);
    thread->next = load_acquire(&header->first_thread);
    while (
        !compare_and_swap(&header->first_thread, &thread->next, offset_in_region(recorder, thread)))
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
    if (!recorder->owner.ended_thread) {
        add_alone(&thread->shared.thread_count, 1);
        thread->is_pool = true;
    }
    store_relaxed(&thread->shared.tid, os_tid());
    store_relaxed(&thread->shared.is_fiber, recorder->fibers.running != NULL);
    store_release(&thread->shared.state, THREAD_RUNNING);
    return true;
}

/* A record counts either threads or fibers. */
static bool is_of_own_kind(const struct recorder *recorder, const struct thread_record *thread)
{
    return load_relaxed(&thread->shared.is_fiber) == (recorder->fibers.running != NULL);
}

/* Goes on in the record of a thread that has ended: one of that name, or any if it is NULL. */
static bool join_pool(struct recorder *recorder, const char *name, bool takes_any_kind)
{
    const struct region *region = &recorder->anchor->region;
    if (load_relaxed(&recorder->unforked->ended_threads) == 0)
        return false;
    for (uint32_t offset = load_acquire(&region_header(region)->first_thread); offset != 0;) {
        struct thread_record *thread = REGION_AT(thread_record, region->shared.memory, offset);
        if (load_acquire(&thread->shared.state) == THREAD_ENDED &&
            (!name || record_is_named(&thread->shared, name)) &&
            (takes_any_kind || is_of_own_kind(recorder, thread)) &&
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
    struct thread_record *own = recorder->owner.ended_thread;
    if (own && is_of_own_kind(recorder, own) &&
        (recorder->fibers.running || load_relaxed(&own->shared.tid) == os_tid()) &&
        take_ended_record(recorder, own))
        return true;
    uint32_t ended = load_relaxed(&recorder->unforked->ended_threads);
    bool is_tight = !region_has_room(&recorder->anchor->region, 0, ROOM_FOR_LUXURIES);
    if ((is_tight || ended >= THREADS_KEPT_APART) &&
        join_pool(recorder, recorder->owner.name, false))
        return true;
    bool is_full = ended >= THREAD_RECORDS_FOR_THE_ENDED;
    if ((is_tight || is_full) && join_pool(recorder, name_of_others(recorder), false))
        return true;
    if (is_tight && join_pool(recorder, NULL, false))
        return true;
    return create_listed_record(recorder, is_full ? name_of_others(recorder) : recorder->owner.name,
                                ended >= THREADS_THAT_MAY_BE_RENAMED) ||
           join_pool(recorder, NULL, true);
}

bool threads_acquire(struct recorder *recorder)
{
    bool was_forked = recorder->owner.generation != 0 &&
                      recorder->owner.generation != recorder->unforked->generation;
    if (was_forked)
        recorder->owner.ended_thread = NULL;
    recorder->thread = NULL;
    take_os_name(recorder);
    if (!choose_record(recorder))
        return false;
    if (recorder->owner.saved_stack) {
        stack_reopen(recorder, timekeeper_settle(recorder), was_forked);
    } else if (was_forked) {
        /* No handler saved the open zones, so no end can be called unmatched. */
        recorder->unpaired.misses_calls = true;
        add_skipped_begins(innermost_zone(recorder), INT32_MAX / OPEN_SKIPPED_BEGIN);
    }
    return true;
}

void threads_give_up(struct recorder *recorder)
{
    struct thread_record *thread = recorder->thread;
    stack_empty(recorder);
    recorder->owner.ended_thread = thread;
    recorder->thread = NULL;
    fetch_and_add(&recorder->anchor->unforked->ended_threads, 1);
    fetch_and_add(&thread->endings, 1);
    store_release(&thread->shared.state, THREAD_ENDED);
}

static void shift_time(struct region_step *from, struct region_step *to, uint64_t ticks)
{
    add_alone(&from->self_ticks, 0 - ticks);
    add_alone(&to->self_ticks, ticks);
}

/*
 * The open calls go along, and so does the time since the last event, in which the name was given.
 * A record's time adds up, so that time changes places with time outside all zones.
 */
static void move_to_record_of_name(struct recorder *recorder)
{
    struct thread_record *old = recorder->thread;
    struct region_step *old_step = step_of_zone(recorder, innermost_zone(recorder));
    uint64_t ticks_before = old_step->self_ticks;
    timekeeper_settle(recorder);
    uint64_t ticks = ticks_since(old_step->self_ticks, ticks_before);
    if (recorder->owner.saved_stack || !stack_save(recorder, false))
        return;
    stack_count_open_calls(recorder, -1);
    shift_time(old_step, step_at(recorder, old->root_step), ticks);
    add_alone(&old->shared.thread_count, UINT32_MAX);
    threads_give_up(recorder);
    recorder->owner.ended_thread = NULL;
    if (!threads_acquire(recorder))
        return;
    stack_count_open_calls(recorder, 1);
    struct region_step *root = step_at(recorder, recorder->thread->root_step);
    uint64_t idle_ticks = smaller_of(ticks, root->self_ticks);
    shift_time(root, step_of_zone(recorder, innermost_zone(recorder)), idle_ticks);
    /* Where other threads have filled the record's time, it is put ahead by the rest. */
    thread_clock_hold_back(recorder, idle_ticks - ticks);
}

void threads_publish_name(struct recorder *recorder)
{
    if (record_is_named(&recorder->thread->shared, recorder->owner.name))
        return;
    if (!recorder->thread->is_pool) {
        name_record(&recorder->thread->shared, recorder->owner.name);
        return;
    }
    struct host_call call;
    host_call_start(recorder, &call);
    move_to_record_of_name(recorder);
    host_call_finish(recorder, &call);
}

void threads_note_os_name(struct recorder *recorder)
{
    char old_name[sizeof recorder->owner.name];
    bool was_in_host_call = recorder->event.in_host_call;
    recorder->event.in_host_call = true;
    hide_from_sanitizer(true);
    memcpy(old_name, recorder->owner.name, sizeof old_name);
    take_os_name(recorder);
    bool has_changed = strcmp(old_name, recorder->owner.name) != 0;
    hide_from_sanitizer(false);
    recorder->event.in_host_call = was_in_host_call;
    if (has_changed)
        threads_publish_name(recorder);
}

static bool has_os_name(const struct recorder *recorder)
{
    return !recorder->owner.is_named && recorder->os_thread.tid != recorder->os_thread.pid;
}

bool threads_awaits_name(const struct recorder *recorder)
{
    return recorder->name_checks.count < FIRST_NAME_CHECKS && has_os_name(recorder) &&
           recorder->thread->is_pool;
}

/* No OS tells of a new name. So it is asked in a thread's first events, and with each check of the
 * rate. */
void threads_follow_os_name(struct recorder *recorder)
{
    if (threads_awaits_name(recorder))
        recorder->name_checks.count++;
    else if (!has_os_name(recorder) ||
             recorder->name_checks.rate_due_ticks == recorder->rate_due_ticks)
        return;
    recorder->name_checks.rate_due_ticks = recorder->rate_due_ticks;
    threads_note_os_name(recorder);
}
