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

/* The old reading goes only once there is a new one to show. */
static bool read_samples(struct top *top, struct error *error)
{
    struct profile *profile = &top->viewer.follower.profile;
    uint32_t old_processes = profile->processes.count;
    if (!sampled_read(&top->sampled, profile, error))
        return false;
    profile_drop_first_processes(profile, old_processes);
    top->readings_shown = top->sampled.readings;
    return readings_join(profile, &top->paths) || fail_for_memory(error);
}

static bool show_new_second(struct top *top, struct error *error)
{
    return (follower_take_reading(&top->viewer.follower) == READ_OK &&
            viewer_update(&top->viewer, false) == READ_OK) ||
           fail_for_memory(error);
}

static bool open_samples(struct top *top, struct source_options options, struct error *error)
{
    top->is_running = top->sampled.is_running;
    return read_samples(top, error) &&
           source_choose_measure(top->source, options, &top->viewer.follower.profile, error) &&
           (start_viewer(top) == READ_OK || fail_for_memory(error)) && show_new_second(top, error);
}

static bool refresh_samples(struct top *top, struct error *error)
{
    if (!sampled_update(&top->sampled, error))
        return false;
    top->is_running = top->sampled.is_running;
    return top->viewer.is_paused || top->readings_shown == top->sampled.readings ||
           (read_samples(top, error) && show_new_second(top, error));
}

bool top_open(struct top *top, const char *source, struct error *error)
{
    struct source_options options = {
        .event = top->event, .shows_inlined = top->shows_inlined, .keeps_all_measures = true};
    struct profile *profile = &top->viewer.follower.profile;
    top->source = source;
    if (!source_open_if_sampled(source, top->rate, &top->sampled, error))
        return false;
    if (top->sampled.pid != 0)
        return open_samples(top, options, error);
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
    sampled_close(&top->sampled);
    index_map_free(&top->paths.by_key);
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
            if (top->sampled.pid != 0 && !refresh_samples(top, error))
                return false;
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
