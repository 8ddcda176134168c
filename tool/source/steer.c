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

bool steer(const struct mapped *mapped, enum control_change change, struct error *error)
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
    control_apply(header, change, reading.now, !reading.knows_now);
    os_release_memory(header, size);
    return true;
}
