#include "record/events/fork.h"

#include "record/events/event.h"
#include "record/process/clones.h"
#include "record/process/joining.h"
#include "record/stack/saved_stack.h"

#include <errno.h>
#include <string.h>

/* The child cannot read the open zones from the region, where the parent has moved on. */
static void before_fork(void)
{
    struct anchor *anchor = anchor_get();
    struct recorder *recorder = anchor_has_profile(anchor) ? event_recorder() : NULL;
    if (!recorder)
        return;
    int host_errno = errno;
    recorder->fork.was_recording = (current_control_word(recorder) & CONTROL_RECORDING) != 0;
    recorder->fork.is_under_way = true;
    if (recorder_is_busy(recorder) && !recorder->fork.region_copy.memory)
        recorder->fork.region_copy = region_copy_privately(&anchor->region);
    else if (!recorder_is_busy(recorder) && recorder_is_bound(recorder) &&
             !recorder->owner.saved_stack)
        stack_save(recorder, false);
    errno = host_errno;
}

static void after_fork_in_parent(void)
{
    if (!this_recorder->fork.is_under_way)
        return;
    int host_errno = errno;
    this_recorder->fork.is_under_way = false;
    if (recorder_is_busy(this_recorder))
        region_discard_copy(&this_recorder->fork.region_copy);
    else
        stack_discard_saved(&this_recorder->owner);
    errno = host_errno;
}

/* A signal handler forked. The event that it interrupted goes on in a copy of the region. */
static void detach_interrupted_event(struct recorder *recorder)
{
    if (!recorder->fork.region_copy.memory)
        return;
    region_replace_with_copy(&recorder->anchor->region, &recorder->fork.region_copy);
    if (recorder->cycles.reader.route == CYCLES_BY_EVENT)
        os_disown_memory((void *)recorder->cycles.reader.page,
                         sizeof *recorder->cycles.reader.page);
    recorder->fork.is_in_region_copy = true;
}

static void after_fork_in_child(void)
{
    struct anchor *anchor = anchor_get();
    struct unforked *unforked = anchor->unforked;
    int host_errno = errno;
    if (unforked->pid != os_pid()) {
        memset(unforked, 0, sizeof *unforked);
        unforked->pid = os_pid();
        if (!anchor_is_settled(anchor))
            anchor_mark_start(anchor);
    }
    struct recorder *recorder = this_recorder;
    if (recorder->fork.is_under_way || !recorder_is_busy(recorder))
        clones_forget(recorder);
    if (recorder->fork.is_under_way && recorder_is_busy(recorder)) {
        detach_interrupted_event(recorder);
    } else if (recorder->fork.is_under_way && event_start(CALLER_STACK(), NULL)) {
        /* The next event takes the general path, which starts a ticker; exec never needs one. */
        recorder_forbid_hot_path(recorder);
        recorder->busy_at = 0;
    }
    errno = host_errno;
}

void fork_install_handlers(void)
{
    os_on_fork(before_fork, after_fork_in_parent, after_fork_in_child);
}
