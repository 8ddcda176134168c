#include "source/steer.h"

#include "os/os.h"

/* Only the process can read a supplied clock, so the change dates from its last event. */
static bool find_last_event(const struct mapped *mapped, struct region_moment *now,
                            struct error *error)
{
    struct profile profile = {0};
    bool succeeded = mapped_read(mapped, &profile, error);
    if (succeeded) {
        struct control control =
            control_read(REGION_AT(region_live, mapped->bytes, REGION_LIVE_OFFSET));
        *now = (struct region_moment){
            control.state.cleared_ticks + profile.processes.at[0].elapsed_ticks, os_now_ns()};
    }
    profile_free(&profile);
    return succeeded;
}

/* Readers learn from the time of each switch where the timeline has gaps. */
static void switch_timeline(struct region_live *live, uint32_t size, uint64_t now_ticks)
{
    struct control control = control_read(live);
    uint64_t count = load_relaxed(&live->timeline_switch_count);
    if ((size == 0) == (load_relaxed(&live->timeline_size) == 0))
        return;
    store_relaxed(&live->timeline_switches[count % TIMELINE_SWITCHES_KEPT],
                  control_recorded(&control, now_ticks));
    store_release(&live->timeline_switch_count, count + 1);
    store_release(&live->timeline_size, size);
}

/* `timeline_size` is NULL to leave the timeline as it is. */
static bool change_live_block(const struct mapped *mapped, enum control_change change,
                              const uint32_t *timeline_size, struct error *error)
{
    const size_t size = REGION_LIVE_OFFSET + sizeof(struct region_live);
    struct reading reading = mapped_observe(mapped);
    if (!reading.is_running)
        return fail(error, "%s is not running, so there is nothing to control.", mapped->label);
    if (!reading.knows_now && !find_last_event(mapped, &reading.now, error))
        return false;
    struct region_header *header = mapped_open_for_writing(mapped, size, error);
    if (!header)
        return false;
    if (timeline_size)
        switch_timeline(REGION_AT(region_live, header, REGION_LIVE_OFFSET), *timeline_size,
                        reading.now.ticks);
    control_apply(header, change, reading.now, !reading.knows_now);
    return mapped_finish_writing(mapped, header, error);
}

bool steer(const struct mapped *mapped, enum control_change change, struct error *error)
{
    return change_live_block(mapped, change, NULL, error);
}

bool steer_timeline(const struct mapped *mapped, bool is_on, struct error *error)
{
    if (mapped_header(mapped)->version < 2) {
        fail(error, "%s is linked with a lapse that has no timeline.", mapped->label);
        return advise(error, "Link it with this one.");
    }
    return change_live_block(mapped, CONTROL_NUDGE, &(uint32_t){is_on ? TIMELINE_USUAL_SIZE : 0},
                             error);
}
