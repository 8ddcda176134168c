/* The public functions for fibers. */
#include "record/process/fibers.h"
#include "lapse.h"
#include "record/events/event.h"

#include <errno.h>

lapse_fiber *lapse_fiber_create(const char *name)
{
    int host_errno = errno;
    lapse_fiber *fiber = fibers_create(name);
    errno = host_errno;
    return fiber;
}

/* As event_start, but a fiber that has no zones needs no record. */
static bool start_switch(struct recorder *recorder, uintptr_t stack_pointer)
{
    if (recorder_is_bound(recorder))
        return event_start(stack_pointer, NULL) != NULL;
    if (recorder_is_busy(recorder))
        return false;
    recorder->busy_at = stack_pointer;
    signal_fence();
    recorder->event.host_errno = errno;
    return true;
}

NEVER_INLINE lapse_fiber *lapse_fiber_switch(lapse_fiber *to)
{
    struct recorder *recorder = event_recorder();
    if (!recorder)
        return NULL;
    lapse_fiber *from = recorder->fibers.announced;
    recorder->fibers.announced = to;
    if (to == recorder->fibers.running)
        return from;
    if (!start_switch(recorder, CALLER_STACK())) {
        warn_for_process(recorder->anchor, WARNING_SWITCH_DROPPED);
        return from;
    }
    fibers_switch(recorder, to);
    event_finish(recorder);
    /* One that has saved its open zones gets a record again. */
    if (recorder->owner.saved_stack && event_start(CALLER_STACK(), NULL))
        event_finish(recorder);
    return from;
}

void lapse_fiber_destroy(lapse_fiber *fiber)
{
    int host_errno = errno;
    fibers_destroy(fiber);
    errno = host_errno;
}
