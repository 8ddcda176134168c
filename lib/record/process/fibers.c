#include "record/process/fibers.h"

#include "os/sanitizer.h"
#include "record/process/joining.h"
#include "record/process/threads.h"
#include "record/stack/saved_stack.h"
#include "record/stack/timekeeper.h"
#include "record/state/open_zones.h"
#include "record/warnings.h"

#include <stdlib.h>

enum { FIBERS_THAT_KEEP_RECORDS = 256 };

void fibers_set_up(struct lapse_fiber *fiber, const char *name)
{
    threads_copy_name(fiber->owner.name, name ? name : "fiber");
    fiber->owner.is_named = true;
}

struct lapse_fiber *fibers_create(const char *name)
{
    struct lapse_fiber *fiber = calloc(1, sizeof *fiber);
    if (fiber)
        fibers_set_up(fiber, name);
    return fiber;
}

static bool has_record_in_this_region(const struct anchor *anchor, const struct lapse_fiber *fiber)
{
    return fiber->thread && fiber->owner.generation == load_relaxed(&anchor->unforked->generation);
}

/* Its open zones stop where it was suspended. */
static void end_suspended_fiber(struct anchor *anchor, struct lapse_fiber *fiber)
{
    struct recorder stand_in = {.anchor = anchor, .unforked = anchor->unforked};
    if (has_record_in_this_region(anchor, fiber)) {
        recorder_bind(&stand_in, fiber->thread);
        threads_give_up(&stand_in);
    }
    stack_discard_saved(&fiber->owner);
    if (fiber->keeps_record)
        fetch_and_add(&anchor->fibers_with_records, UINT32_MAX);
    fiber->thread = NULL;
}

void fibers_destroy(struct lapse_fiber *fiber)
{
    uint32_t running = FIBER_RUNNING;
    if (!fiber || compare_and_swap(&fiber->state, &running, FIBER_RUNNING_DESTROYED))
        return;
    struct anchor *anchor = anchor_get();
    if (anchor)
        end_suspended_fiber(anchor, fiber);
    free(fiber);
}

void fibers_forget_thread(struct recorder *recorder)
{
    uint32_t running = FIBER_RUNNING;
    if (!recorder->fibers.running)
        return;
    end_suspended_fiber(recorder->anchor, &recorder->fibers.own_stack);
    compare_and_swap(&recorder->fibers.running->state, &running, FIBER_SUSPENDED);
    recorder->fibers.running = recorder->fibers.announced = NULL;
}

static bool may_keep_record(struct anchor *anchor, struct lapse_fiber *fiber)
{
    if (!fiber->keeps_record &&
        load_relaxed(&anchor->fibers_with_records) < FIBERS_THAT_KEEP_RECORDS &&
        region_has_room(&anchor->region, 0, ROOM_FOR_LUXURIES)) {
        fetch_and_add(&anchor->fibers_with_records, 1);
        fiber->keeps_record = true;
    }
    return fiber->keeps_record;
}

static void suspend_record(struct recorder *recorder)
{
    struct thread_record *thread = recorder->thread;
    timekeeper_settle(recorder);
    if (recorder->fibers.running && !may_keep_record(recorder->anchor, recorder->fibers.running) &&
        (open_flags(innermost_zone(recorder)) == OPEN_ROOT || stack_save(recorder, true))) {
        threads_give_up(recorder);
        return;
    }
    store_release(&thread->endings, thread->endings + 1);
    store_release(&thread->shared.state, THREAD_SUSPENDED);
}

static void put_fiber_aside(struct recorder *recorder)
{
    struct lapse_fiber *running = recorder->fibers.running;
    struct lapse_fiber *fiber = running ? running : &recorder->fibers.own_stack;
    if (recorder_is_bound(recorder))
        suspend_record(recorder);
    fiber->thread = recorder->thread;
    fiber->rate_due_ticks = recorder->rate_due_ticks;
    copy_for_others(&fiber->owner, &recorder->owner, sizeof fiber->owner);
    if (running && !compare_and_swap(&running->state, &(uint32_t){FIBER_RUNNING}, FIBER_SUSPENDED))
        fibers_destroy(running);
}

static void take_up_fiber(struct recorder *recorder, struct lapse_fiber *to)
{
    struct lapse_fiber *fiber = to ? to : &recorder->fibers.own_stack;
    recorder->fibers.running = to;
    recorder->thread = NULL;
    copy_for_others(&recorder->owner, &fiber->owner, sizeof fiber->owner);
    if (has_record_in_this_region(recorder->anchor, fiber)) {
        recorder_bind(recorder, fiber->thread);
        recorder->rate_due_ticks = fiber->rate_due_ticks;
        timekeeper_resume(recorder);
        store_relaxed(&fiber->thread->shared.tid, load_relaxed(&recorder->os_thread.tid));
        store_release(&fiber->thread->shared.state, THREAD_RUNNING);
    }
    fiber->thread = NULL;
    fiber->owner.saved_stack = NULL;
}

void fibers_switch(struct recorder *recorder, struct lapse_fiber *to)
{
    recorder->event.in_host_call = true;
    recorder->unpaired.misses_calls = true;
    put_fiber_aside(recorder);
    /* NOLINTBEGIN(clang-analyzer-unix.Malloc): that may free a fiber, but never `to`. */
    if (to && !compare_and_swap(&to->state, &(uint32_t){FIBER_SUSPENDED}, FIBER_RUNNING)) {
        warn_for_process(recorder->anchor, WARNING_SWITCH_DROPPED);
        to = NULL;
    }
    take_up_fiber(recorder, to);
    /* NOLINTEND(clang-analyzer-unix.Malloc) */
    recorder->event.in_host_call = false;
}
