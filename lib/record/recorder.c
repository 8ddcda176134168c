#include "record/recorder.h"

#include "record/clones.h"
#include "record/own_ticker.h"
#include "record/roster.h"
#include "record/stack.h"
#include "record/start.h"
#include "record/steps.h"
#include "record/threads.h"
#include "record/timeline.h"
#include "record/warnings.h"

#include <errno.h>

static const struct unforked nothing_to_watch;
static struct recorder no_recorder = {.pass = PASS_BUSY, .unforked = &nothing_to_watch};
static struct recorder recorder_on_its_way = {.pass = PASS_BUSY, .unforked = &nothing_to_watch};

INTERNAL_DEFINITION __thread struct recorder *this_recorder = &no_recorder;

static struct anchor *anchor_at_load;

void recorder_note_anchor(struct anchor *anchor)
{
    store_release(&anchor_at_load, anchor);
}

/* The thread may have made its recorder, and a clone, through another copy of the library. */
static bool is_clone_of_other_copy(void)
{
    const struct anchor *anchor = load_acquire(&anchor_at_load);
    if (!anchor || !load_relaxed(&anchor->is_shared))
        return false;
    for (struct recorder *other = load_acquire(&anchor->recorders); other; other = other->next)
        if (load_acquire(&other->state) == RECORDER_IN_USE &&
            load_relaxed(&other->self) == os_thread_self() && clones_include_caller(other))
            return true;
    return false;
}

struct recorder *recorder_attach(void)
{
    struct recorder *known = this_recorder;
    if (known != &no_recorder)
        return known == &recorder_on_its_way || clones_include_caller(known) ? NULL : known;
    if (is_clone_of_other_copy())
        return NULL;
    int host_errno = errno;
    struct os_shield shield;
    os_raise_shield(&shield);
    if (this_recorder == &no_recorder) {
        /* The host may have zones in its own wrappers of the calls made here. */
        this_recorder = &recorder_on_its_way;
        signal_fence();
        struct anchor *anchor = anchor_get();
        struct recorder *recorder = anchor ? roster_enrol(anchor) : NULL;
        this_recorder = recorder ? recorder : &no_recorder;
    }
    os_lower_shield(&shield);
    errno = host_errno;
    return this_recorder == &no_recorder ? NULL : this_recorder;
}

void recorder_bind(struct recorder *recorder, struct thread_record *thread)
{
    struct anchor *anchor = recorder->anchor;
    /* A forked child has no page of its parent's, and must not unmap what lies there now. */
    if (recorder->cycles_generation != anchor->unforked->generation)
        recorder->cycles.route = CYCLES_CLOSED;
    recorder->cycles_generation = anchor->unforked->generation;
    recorder->base = anchor->region.shared.memory;
    recorder->control.word = 0;
    recorder->next_sample_ticks = 0;
    recorder->generation = anchor->unforked->generation;
    recorder->thread = thread;
    steps_refresh_table(recorder);
}

/*
 * A signal handler runs well below the event that it interrupts, or on its own stack. A function
 * that the event calls may be only just below it.
 */
static bool event_was_abandoned(const struct recorder *recorder, uintptr_t stack_pointer)
{
    enum { SMALLEST_SIGNAL_FRAME = 512, SMALLEST_STACK = 16384 };
    uint64_t event = ~recorder->pass;
    uintptr_t margin = event & PASS_CALLS_OUT ? 2 * PASS_CALLS_OUT : SMALLEST_SIGNAL_FRAME;
    /* The host's sink may have switched to another stack, and will come back. */
    if (recorder->is_calling_back && stack_pointer > event + SMALLEST_STACK)
        return false;
    return !recorder->in_host_call && stack_pointer + margin > event && !os_on_signal_stack();
}

static bool make_recorder_ready(struct recorder *recorder, bool opens_zone)
{
    struct os_shield shield;
    os_raise_shield(&shield);
    recorder->in_host_call = true;
    bool ready = start_profile(recorder) && threads_acquire(recorder);
    if (ready)
        warn_of_withheld_message(recorder);
    recorder->in_host_call = false;
    os_lower_shield(&shield);
    if (!ready && opens_zone)
        warn_for_process(recorder->anchor, WARNING_DROPPED_NO_MEMORY);
    return ready;
}

struct recorder *recorder_claim(uintptr_t stack_pointer, bool opens_zone)
{
    static const struct zone_origin unknown;
    return recorder_claim_for(stack_pointer, opens_zone ? &unknown : NULL);
}

struct recorder *recorder_claim_for(uintptr_t stack_pointer, const struct zone_origin *origin)
{
    bool opens_zone = origin != NULL;
    struct recorder *recorder = recorder_attach();
    if (!recorder || load_relaxed(&recorder->unforked->phase) == PROFILE_FAILED)
        return NULL;
    int host_errno = errno;
    bool was_busy = recorder_is_busy(recorder);
    if (was_busy && !event_was_abandoned(recorder, stack_pointer)) {
        if (opens_zone && !recorder->is_calling_back)
            warn_of_reentrant_zone(recorder, origin);
        errno = host_errno;
        return NULL;
    }
    recorder->pass = busy_pass(stack_pointer | PASS_CALLS_OUT);
    signal_fence();
    recorder->host_errno = host_errno;
    if (!was_busy && recorder_is_bound(recorder))
        threads_follow_os_name(recorder);
    if (!recorder_is_bound(recorder) && !make_recorder_ready(recorder, opens_zone)) {
        recorder->pass = PASS_NONE;
        recorder->misses_calls = true;
        errno = host_errno;
        return NULL;
    }
    if (was_busy) {
        recorder->is_calling_back = false;
        recorder->first_tick_of_hook = 0;
        recorder->misses_calls = true;
        recorder->control.word = 0;
        steps_forget_marks(recorder);
        stack_recount_reentries(recorder);
    }
    return recorder;
}

static uint64_t pass_for_next_event(const struct recorder *recorder)
{
    enum clock_kind clock = recorder->anchor->clock.kind;
    uint64_t watched = watched_word(recorder);
    /* The control is read second: if it is unchanged, so far no change has been announced. */
    if (!recorder->thread || watched == 0 || clones_are_running(recorder) ||
        recorder->jumps_past_begins || threads_awaits_name(recorder) ||
        current_control_word(recorder) != recorder->control.word)
        return PASS_NONE;
    if (!control_is_recording(&recorder->control))
        return PACE_OFF + watched;
    if (clock == CLOCK_KIND_TICK)
        return PACE_TICK + recorder->thread->shared.last_ticks + recorder->lag_ticks;
    if (timeline_is_on(recorder))
        return clock == CLOCK_KIND_COUNTER ? PACE_TIMELINE + watched : PASS_NONE;
    if (clock == CLOCK_KIND_CYCLES)
        return PACE_CYCLES + watched;
    return clock == CLOCK_KIND_COUNTER ? PACE_COUNTER + watched : PASS_NONE;
}

void recorder_release(struct recorder *recorder)
{
    int host_errno = recorder->host_errno;
    uint64_t pass = pass_for_next_event(recorder);
    recorder->first_tick_of_hook = 0;
    signal_fence();
    recorder->pass = pass;
    if (UNLIKELY(recorder->anchor->clock.kind == CLOCK_KIND_TICK) && recorder->thread &&
        anchor_has_profile(recorder->anchor))
        own_ticker_start(recorder->anchor);
    errno = host_errno;
}
