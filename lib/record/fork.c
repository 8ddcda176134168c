#include "record/fork.h"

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
    if (!recorder_is_busy(recorder) && recorder_is_bound(recorder) && !recorder->saved_stack)
        stack_save(recorder, false);
    errno = host_errno;
}

static void after_fork_in_parent(void)
{
    if (!this_recorder->is_forking)
        return;
    int host_errno = errno;
    this_recorder->is_forking = false;
    stack_discard_saved(this_recorder);
    errno = host_errno;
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
    if (recorder->is_forking && recorder_is_busy(recorder)) {
        /* A signal handler forked. The event that it interrupted must not reach the parent. */
        os_disown_memory(anchor->region.shared.memory, anchor->region.shared.size);
        if (recorder->cycles.route == CYCLES_BY_EVENT)
            os_disown_memory((void *)recorder->cycles.page, sizeof *recorder->cycles.page);
        region_live(&anchor->region)->control_word = CONTROL_RECORDING;
    } else if (recorder->is_forking && recorder_claim(CALLER_STACK(), false)) {
        /* The next event takes the general path, which starts a ticker; exec never needs one. */
        recorder->pass = PASS_NONE;
    }
    errno = host_errno;
}

void fork_install_handlers(void)
{
    os_on_fork(before_fork, after_fork_in_parent, after_fork_in_child);
}
