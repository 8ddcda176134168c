#include "record/process/recorders.h"

#include "record/process/fibers.h"
#include "record/process/threads.h"
#include "record/stack/stack.h"
#include "record/stack/timekeeper.h"
#include "record/state/room.h"

#include <errno.h>
#include <string.h>

enum { LAST_EXIT_ROUND = 1 };

static struct os_thread_exit_hook thread_exit_hook;
static bool thread_exit_hook_was_tried;

static void close_own_cycles(struct recorder *recorder)
{
    if (recorder->cycles.generation == load_relaxed(&recorder->unforked->generation))
        cycles_close(&recorder->cycles.reader);
}

void recorders_recover(struct recorder *recorder)
{
    recorder->event = (struct event_state){.host_errno = recorder->event.host_errno};
    recorder->unpaired.misses_calls = true;
    recorder->control.word = 0;
    stack_recount(recorder);
}

static void on_thread_exit(void *argument)
{
    /* One more round, so that the host's own destructors can still end their zones. */
    if (((uintptr_t)argument & LAST_EXIT_ROUND) == 0) {
        os_arm_thread_exit_hook(&thread_exit_hook, (char *)argument + LAST_EXIT_ROUND);
        return;
    }
    struct recorder *recorder = (struct recorder *)((char *)argument - LAST_EXIT_ROUND);
    int host_errno = errno;
    /* Whatever event was in progress will never go on. */
    bool was_busy = recorder_is_busy(recorder);
    recorder->busy_at = CALLER_STACK() | BUSY_CALLS_OUT;
    signal_fence();
    recorder_forbid_hot_path(recorder);
    if (was_busy && recorder_is_bound(recorder))
        recorders_recover(recorder);
    if (recorder_is_bound(recorder))
        threads_note_os_name(recorder);
    if (recorder_is_bound(recorder)) {
        timekeeper_settle(recorder);
        threads_give_up(recorder);
    }
    signal_fence();
    recorder->busy_at = 0;
    errno = host_errno;
    fibers_forget_thread(recorder);
    close_own_cycles(recorder);
    store_release(&recorder->os_thread.state, RECORDER_ENDED);
}

void recorders_start_watching(struct anchor *anchor)
{
    if (__atomic_exchange_n(&thread_exit_hook_was_tried, true, __ATOMIC_ACQ_REL))
        return;
    if (!__atomic_exchange_n(&anchor->exit_marker_was_tried, true, __ATOMIC_ACQ_REL))
        os_create_exit_marker(&anchor->exit_marker);
    os_create_thread_exit_hook(&thread_exit_hook, on_thread_exit);
}

void recorders_watch_thread(struct recorder *recorder)
{
    recorders_start_watching(recorder->anchor);
    store_relaxed(&recorder->os_thread.pid, os_pid());
    store_relaxed(&recorder->os_thread.tid, os_tid());
    store_relaxed(&recorder->os_thread.self, os_thread_self());
    store_release(&recorder->os_thread.state, RECORDER_IN_USE);
    os_arm_thread_exit_hook(&thread_exit_hook, recorder);
}

static bool may_be_in_exit_hook(struct recorder *other)
{
    uint32_t tid = load_relaxed(&other->os_thread.tid);
    /* An ended main thread looks alive for as long as its process. */
    return load_relaxed(&other->os_thread.pid) == os_pid() && tid != os_tid() &&
           (tid != os_pid() || load_acquire(&other->os_thread.state) == RECORDER_IN_USE) &&
           os_is_marked_exiting(&other->os_thread.exit_mark) && os_thread_is_alive(tid);
}

/* Deleting the hook does not wait for threads that are in it, and its code may be unmapped next. */
static void wait_for_exiting_threads(struct anchor *anchor)
{
    enum { PAUSE_NS = 100000, LONGEST_WAIT_NS = 250000000 };
    uint64_t waited_ns = 0;
    for (struct recorder *other = load_acquire(&anchor->recorders); other;
         other = other->os_thread.next)
        for (; waited_ns < LONGEST_WAIT_NS && may_be_in_exit_hook(other); waited_ns += PAUSE_NS)
            os_sleep_ns(PAUSE_NS);
}

void recorders_stop_watching(struct anchor *anchor)
{
    store_relaxed(&thread_exit_hook_was_tried, true);
    os_delete_thread_exit_hook(&thread_exit_hook);
    wait_for_exiting_threads(anchor);
}

static struct recorder *find_own_recorder(struct anchor *anchor)
{
    uint32_t pid = os_pid();
    uint32_t tid = os_tid();
    for (struct recorder *other = load_acquire(&anchor->recorders); other;
         other = other->os_thread.next) {
        if (load_acquire(&other->os_thread.state) != RECORDER_IN_USE ||
            load_relaxed(&other->os_thread.self) != os_thread_self())
            continue;
        /* The thread that forked is the child's main thread, under a new id. */
        if (load_relaxed(&other->os_thread.pid) == pid ? load_relaxed(&other->os_thread.tid) == tid
                                                       : os_is_main_thread())
            return other;
    }
    return NULL;
}

static bool owner_is_dead(const struct anchor *anchor, const struct recorder *recorder)
{
    if (load_relaxed(&recorder->os_thread.pid) != os_pid())
        return load_acquire(&anchor->unforked->knows_survivor);
    return !os_thread_is_alive(load_relaxed(&recorder->os_thread.tid));
}

/* Only a dead thread's recorder is safe to take: its last destructor may still open a zone. */
static bool take_if_dead(struct anchor *anchor, struct recorder *recorder)
{
    uint32_t state = load_acquire(&recorder->os_thread.state);
    if (state == RECORDER_CHANGING_HANDS || !owner_is_dead(anchor, recorder) ||
        !compare_and_swap(&recorder->os_thread.state, &state, RECORDER_CHANGING_HANDS))
        return false;
    /* Between the two steps above, a new thread may have taken it. */
    if (!owner_is_dead(anchor, recorder)) {
        store_release(&recorder->os_thread.state, state);
        return false;
    }
    if (recorder_is_bound(recorder))
        threads_give_up(recorder);
    fibers_forget_thread(recorder);
    close_own_cycles(recorder);
    return true;
}

/* A few probes for each new thread keep the list within a small multiple of the living. */
static struct recorder *take_dead_recorder(struct anchor *anchor)
{
    enum { PROBES = 16 };
    struct recorder *first = load_acquire(&anchor->next_to_probe);
    struct recorder *candidate = first;
    for (int probe = 0; probe < PROBES; probe++) {
        candidate = candidate && candidate->os_thread.next ? candidate->os_thread.next
                                                           : load_acquire(&anchor->recorders);
        if (!candidate)
            break;
        store_release(&anchor->next_to_probe, candidate);
        if (take_if_dead(anchor, candidate))
            return candidate;
        if (candidate == first)
            break;
    }
    return NULL;
}

static struct recorder *make_recorder(struct anchor *anchor)
{
    /* It is written at every event, so it gets cache lines of its own. */
    size_t size = sizeof(struct recorder) + 2 * (size_t)REGION_ALIGNMENT;
    uintptr_t room = (uintptr_t)room_allocate_private(anchor, size, ROOM_FOR_ESSENTIALS);
    if (room == 0)
        return NULL;
    struct recorder *recorder = (struct recorder *)(uintptr_t)round_up_to(room, REGION_ALIGNMENT);
    recorder->os_thread.state = RECORDER_CHANGING_HANDS;
    recorder->os_thread.next = load_acquire(&anchor->recorders);
    while (!compare_and_swap(&anchor->recorders, &recorder->os_thread.next, recorder))
        continue;
    return recorder;
}

struct recorder *recorders_assign(struct anchor *anchor)
{
    struct recorder *recorder = load_relaxed(&anchor->is_shared) ? find_own_recorder(anchor) : NULL;
    if (!recorder) {
        recorder = take_dead_recorder(anchor);
        recorder = recorder ? recorder : make_recorder(anchor);
        if (!recorder)
            return NULL;
        memset(recorder, 0, offsetof(struct recorder, os_thread));
        recorder->anchor = anchor;
        recorder->unforked = anchor->unforked;
        recorder_forbid_hot_path(recorder);
        recorders_start_watching(anchor);
        os_arm_exit_marker(&anchor->exit_marker, &recorder->os_thread.exit_mark);
    }
    recorders_watch_thread(recorder);
    return recorder;
}

void recorders_sweep(struct anchor *anchor)
{
    for (struct recorder *other = load_acquire(&anchor->recorders); other;
         other = other->os_thread.next)
        if (load_acquire(&other->os_thread.state) == RECORDER_IN_USE && take_if_dead(anchor, other))
            store_release(&other->os_thread.state, RECORDER_ENDED);
}

void recorders_after_fork(struct anchor *anchor, struct recorder *caller)
{
    for (struct recorder *other = load_acquire(&anchor->recorders); other;
         other = other->os_thread.next)
        recorder_forbid_hot_path(other);
    recorders_watch_thread(caller);
    store_release(&anchor->unforked->knows_survivor, os_is_main_thread());
}
