#include "record/fork.h"

#include "record/clones.h"
#include "record/stack.h"
#include "record/timekeeper.h"

#include <errno.h>
#include <string.h>

/* The child cannot read the open zones from the region, where the parent has moved on. */
static void before_fork(void)
{
    struct anchor *anchor = anchor_get();
    struct recorder *recorder = anchor_has_profile(anchor) ? recorder_attach() : NULL;
    if (!recorder)
        return;
    int host_errno = errno;
    recorder->was_recording = (current_control_word(recorder) & CONTROL_RECORDING) != 0;
    recorder->is_forking = true;
    if (recorder_is_busy(recorder) && !recorder->region_copy.memory)
        recorder->region_copy = region_copy_privately(&anchor->region);
    else if (!recorder_is_busy(recorder) && recorder_is_bound(recorder) && !recorder->saved_stack)
        stack_save(recorder, false);
    errno = host_errno;
}

static void after_fork_in_parent(void)
{
    if (!this_recorder->is_forking)
        return;
    int host_errno = errno;
    this_recorder->is_forking = false;
    if (recorder_is_busy(this_recorder))
        region_discard_copy(&this_recorder->region_copy);
    else
        stack_discard_saved(this_recorder);
    errno = host_errno;
}

/* A signal handler forked. The event that it interrupted goes on in a copy of the region. */
static void detach_interrupted_event(struct recorder *recorder)
{
    if (!recorder->region_copy.memory)
        return;
    region_replace_with_copy(&recorder->anchor->region, &recorder->region_copy);
    if (recorder->cycles.route == CYCLES_BY_EVENT)
        os_disown_memory((void *)recorder->cycles.page, sizeof *recorder->cycles.page);
    recorder->is_in_region_copy = true;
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
    if (recorder->is_forking || !recorder_is_busy(recorder))
        clones_forget(recorder);
    if (recorder->is_forking && recorder_is_busy(recorder)) {
        detach_interrupted_event(recorder);
    } else if (recorder->is_forking && recorder_claim(CALLER_STACK(), false)) {
        /* The next event takes the general path, which starts a ticker; exec never needs one. */
        recorder->pass = PASS_NONE;
    }
    errno = host_errno;
}

void fork_install_handlers(void)
{
    recorder_note_anchor(anchor_get());
    os_on_fork(before_fork, after_fork_in_parent, after_fork_in_child);
}
