#include "tui/top.h"

#include "os/os.h"
#include "source/source.h"
#include "tui/screen.h"

#define REFRESH_NS UINT64_C(100000000)

static struct reading observe_source(void *mapped)
{
    return mapped_observe(mapped);
}

static enum read_result start_viewer(void *top)
{
    return viewer_start(&((struct top *)top)->viewer);
}

bool top_open(struct top *top, const char *source, struct error *error)
{
    struct source_options options = {
        .event = top->event, .shows_inlined = top->shows_inlined, .keeps_all_measures = true};
    struct profile *profile = &top->viewer.follower.profile;
    top->source = source;
    if (!source_open_if_live(source, &top->mapped, error))
        return false;
    top->is_running = top->mapped.bytes != NULL;
    top->newest_frame_os_ns = os_now_ns();
    if (top->is_running) {
        top->viewer.follower.region =
            (struct live_region){top->mapped.bytes, top->mapped.size, observe_source, &top->mapped};
        if (!mapped_guard(&top->mapped, start_viewer, top, error) ||
            !source_choose_measure(source, options, profile, error))
            return false;
        viewer_set_measure(&top->viewer, profile_measure(profile)->name);
        return true;
    }
    return source_read(source, options, profile, error) &&
           (start_viewer(top) == READ_OK || fail_for_memory(error));
}

void top_close(struct top *top)
{
    viewer_free(&top->viewer);
    if (top->mapped.bytes)
        mapped_close(&top->mapped);
}

/* After the process's death there is one last reading, which then stays. */
static enum read_result refresh_figures(void *context)
{
    struct top *top = context;
    struct follower *follower = &top->viewer.follower;
    top->is_running = os_shared_is_in_use(top->mapped.descriptor);
    enum read_result result = viewer_update(&top->viewer, !top->is_running);
    if (!top->is_running && !top->viewer.is_paused)
        follower->region.bytes = NULL;
    if (follower->frames.count != top->frame_count || top->viewer.is_paused)
        top->newest_frame_os_ns = os_now_ns();
    top->frame_count = follower->frames.count;
    return result;
}

bool top_run(struct top *top, struct error *error)
{
    for (uint64_t due_ns = 0; !top->is_done;) {
        if (os_now_ns() >= due_ns) {
            due_ns = os_now_ns() + REFRESH_NS;
            if (top->viewer.follower.region.bytes &&
                !mapped_guard(&top->mapped, refresh_figures, top, error))
                return false;
        }
        top_draw(top);
        int key = screen_wait_for_key((int)(ticks_since(due_ns, os_now_ns()) / 1000000) + 1);
        if (key != NO_KEY)
            top_handle_key(top, key);
    }
    return true;
}
