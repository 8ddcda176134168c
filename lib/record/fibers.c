#include "record/fibers.h"

#include "os/sanitizer.h"
#include "record/stack.h"
#include "record/threads.h"
#include "record/timekeeper.h"
#include "record/warnings.h"

#include <stdlib.h>

enum { FIBERS_THAT_KEEP_RECORDS = 256 };

struct lapse_fiber *fibers_create(const char *name)
{
    struct lapse_fiber *fiber = calloc(1, sizeof *fiber);
    if (fiber) {
        threads_copy_name(fiber->name, name ? name : "fiber");
        fiber->is_named = true;
    }
    return fiber;
}

static bool has_record_in_this_region(const struct anchor *anchor, const struct lapse_fiber *fiber)
{
    return fiber->thread && fiber->generation == load_relaxed(&anchor->unforked->generation);
}

/* Its open zones stop where it was suspended. */
static void end_suspended_fiber(struct anchor *anchor, struct lapse_fiber *fiber)
{
    struct recorder stand_in = {
        .anchor = anchor, .unforked = anchor->unforked, .saved_stack = fiber->saved_stack};
    if (has_record_in_this_region(anchor, fiber)) {
        recorder_bind(&stand_in, fiber->thread);
        threads_give_up(&stand_in);
    }
    stack_discard_saved(&stand_in);
    if (fiber->keeps_record)
        fetch_and_add(&anchor->fibers_with_records, UINT32_MAX);
    fiber->thread = NULL;
    fiber->saved_stack = NULL;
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
    if (!recorder->fiber)
        return;
    end_suspended_fiber(recorder->anchor, &recorder->own_stack);
    compare_and_swap(&recorder->fiber->state, &running, FIBER_SUSPENDED);
    recorder->fiber = recorder->announced_fiber = NULL;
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
    if (recorder->fiber && !may_keep_record(recorder->anchor, recorder->fiber) &&
        (innermost_zone(recorder)->step_and_flags >> 32 == OPEN_ROOT ||
         stack_save(recorder, true))) {
        threads_give_up(recorder);
        return;
    }
    store_release(&thread->endings, thread->endings + 1);
    store_release(&thread->shared.state, THREAD_SUSPENDED);
}

static void put_fiber_aside(struct recorder *recorder)
{
    struct lapse_fiber *fiber = recorder->fiber ? recorder->fiber : &recorder->own_stack;
    if (recorder_is_bound(recorder))
        suspend_record(recorder);
    fiber->thread = recorder->thread;
    fiber->ended_thread = recorder->ended_thread;
    fiber->saved_stack = recorder->saved_stack;
    fiber->next_sample_ticks = recorder->next_sample_ticks;
    fiber->generation = recorder->generation;
    fiber->is_named = recorder->is_named;
    copy_for_others(fiber->name, recorder->name, sizeof fiber->name);
    uint32_t running = FIBER_RUNNING;
    if (recorder->fiber && !compare_and_swap(&fiber->state, &running, FIBER_SUSPENDED))
        fibers_destroy(fiber);
}

static void take_up_fiber(struct recorder *recorder, struct lapse_fiber *to)
{
    struct lapse_fiber *fiber = to ? to : &recorder->own_stack;
    recorder->fiber = to;
    recorder->thread = NULL;
    recorder->ended_thread = fiber->ended_thread;
    recorder->saved_stack = fiber->saved_stack;
    recorder->generation = fiber->generation;
    recorder->is_named = fiber->is_named;
    copy_for_others(recorder->name, fiber->name, sizeof fiber->name);
    if (has_record_in_this_region(recorder->anchor, fiber)) {
        recorder_bind(recorder, fiber->thread);
        recorder->next_sample_ticks = fiber->next_sample_ticks;
        timekeeper_resume(recorder);
        store_relaxed(&fiber->thread->shared.tid, load_relaxed(&recorder->tid));
        store_release(&fiber->thread->shared.state, THREAD_RUNNING);
    }
    fiber->thread = NULL;
    fiber->saved_stack = NULL;
}

struct lapse_fiber *fibers_switch(struct lapse_fiber *to, uintptr_t stack_pointer)
{
    struct recorder *recorder = recorder_attach();
    if (!recorder)
        return NULL;
    struct lapse_fiber *from = recorder->announced_fiber;
    recorder->announced_fiber = to;
    if (to == recorder->fiber)
        return from;
    /* A fiber that has no zones needs no record. */
    bool is_claimed = recorder_is_bound(recorder) ? recorder_claim(stack_pointer, false) != NULL
                                                  : !recorder_is_busy(recorder);
    if (!is_claimed) {
        warn_for_process(recorder->anchor, WARNING_SWITCH_DROPPED);
        return from;
    }
    recorder->pass = busy_pass(stack_pointer);
    signal_fence();
    recorder->in_host_call = true;
    recorder->misses_calls = true;
    put_fiber_aside(recorder);
    /* NOLINTBEGIN(clang-analyzer-unix.Malloc): that may free a fiber, but never `to`. */
    uint32_t suspended = FIBER_SUSPENDED;
    if (to && !compare_and_swap(&to->state, &suspended, FIBER_RUNNING)) {
        warn_for_process(recorder->anchor, WARNING_SWITCH_DROPPED);
        to = NULL;
    }
    take_up_fiber(recorder, to);
    /* NOLINTEND(clang-analyzer-unix.Malloc) */
    recorder->in_host_call = false;
    recorder_release(recorder);
    if (recorder->saved_stack && recorder_claim(stack_pointer, false))
        recorder_release(recorder);
    return from;
}
