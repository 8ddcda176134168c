#include "record/state/recorder.h"

static const struct unforked nothing_to_watch;

INTERNAL_DEFINITION struct recorder no_recorder = {
    .hot_while = NEVER_HOT, .busy_at = BUSY_CALLS_OUT, .unforked = &nothing_to_watch};
INTERNAL_DEFINITION struct recorder recorder_on_its_way = {
    .hot_while = NEVER_HOT, .busy_at = BUSY_CALLS_OUT, .unforked = &nothing_to_watch};
INTERNAL_DEFINITION __thread struct recorder *this_recorder = &no_recorder;

void recorder_bind(struct recorder *recorder, struct thread_record *thread)
{
    struct anchor *anchor = recorder->anchor;
    /* A forked child has no page of its parent's, and must not unmap what lies there now. */
    if (recorder->cycles.generation != anchor->unforked->generation)
        recorder->cycles.reader.route = CYCLES_CLOSED;
    recorder->cycles.generation = anchor->unforked->generation;
    recorder->base = anchor->region.shared.memory;
    recorder->control.word = 0;
    recorder->rate_due_ticks = 0;
    recorder->owner.generation = anchor->unforked->generation;
    recorder->thread = thread;
}

void host_call_start(struct recorder *recorder, struct host_call *call)
{
    os_hold_signals(&call->held);
    call->is_nested = recorder->event.in_host_call;
    recorder->event.in_host_call = true;
}

void host_call_finish(struct recorder *recorder, const struct host_call *call)
{
    recorder->event.in_host_call = call->is_nested;
    os_release_signals(&call->held);
}
