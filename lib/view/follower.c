#include "view/follower.h"

#include "os/os.h"
#include "view/counters.h"

#include <stdlib.h>

static enum read_result read_whole_profile(struct follower *follower)
{
    struct profile *profile = &follower->profile;
    struct reading reading = follower->region.observe(follower->region.context);
    reading.skips_frames = true;
    follower->read_os_ns = os_now_ns();
    /* The old reading goes only once there is a new one to show. */
    uint32_t old_processes = profile->processes.count;
    enum read_result result =
        profile_read(profile, follower->region.bytes, follower->region.size, &reading);
    if (result != READ_OK)
        return result;
    profile_drop_first_processes(profile, old_processes);
    notices_free(&follower->notices);
    return notices_collect(&follower->notices, profile) ? READ_OK : READ_NO_MEMORY;
}

enum read_result follower_restart(struct follower *follower)
{
    const struct profile *profile = &follower->profile;
    uint32_t process = follower->playback.process;
    playback_free(&follower->playback);
    if (!playback_start(&follower->playback, profile, process, follower->thread))
        return READ_NO_MEMORY;
    follower->playback.is_per_second = follower->frames.count == 0;
    playback_average_history(&follower->playback, follower_history(follower), follower->smoothing);
    return READ_OK;
}

static enum read_result start_from_region(struct follower *follower)
{
    history_free(&follower->seconds);
    seconds_free(&follower->second_maker);
    enum read_result result = read_whole_profile(follower);
    if (result != READ_OK)
        return result;
    if (follower->frames.count == 0 &&
        !seconds_add_frame(&follower->second_maker, &follower->profile, &follower->seconds))
        return READ_NO_MEMORY;
    return follower_restart(follower);
}

enum read_result follower_start(struct follower *follower)
{
    follower->smoothing = SMOOTHING_FAST;
    follower->thread = NO_INDEX;
    if (follower->region.bytes) {
        enum read_result result = profile_read_new_frames(&follower->frames, follower->region.bytes,
                                                          follower->region.size);
        return result == READ_OK ? start_from_region(follower) : result;
    }
    follower->playback.process = profile_process_with_frames(&follower->profile);
    struct history *own = &follower->profile.processes.at[follower->playback.process].history;
    follower->frames = *own;
    *own = (struct history){.count = own->count};
    return notices_collect(&follower->notices, &follower->profile) ? follower_restart(follower)
                                                                   : READ_NO_MEMORY;
}

static enum read_result learn_whole_profile(struct follower *follower)
{
    enum read_result result = read_whole_profile(follower);
    return result == READ_OK && !playback_learn_steps(&follower->playback) ? READ_NO_MEMORY
                                                                           : result;
}

static bool knows_counters_of(const struct follower *follower, const struct frame *frame)
{
    counter_list counters = {NULL, 0, 0};
    bool knows_all = true;
    counters_of_frame(&counters, follower_process(follower), frame, &knows_all);
    free(counters.at);
    return knows_all;
}

static enum read_result average_new_frames(struct follower *follower, uint64_t count,
                                           bool has_read_all)
{
    const struct history *history = follower_history(follower);
    for (uint32_t left = (uint32_t)smaller_of(count, history->frames.count); left > 0; left--) {
        const struct frame *frame = history_frame_ago(history, left - 1);
        bool knows_all = playback_show_frame(&follower->playback, frame) &&
                         (left > 1 || knows_counters_of(follower, frame));
        if (!knows_all && !has_read_all) {
            enum read_result result = learn_whole_profile(follower);
            if (result != READ_OK)
                return result;
            has_read_all = true;
            playback_show_frame(&follower->playback, frame);
        }
        playback_average_frame(&follower->playback, frame, follower->smoothing);
    }
    return READ_OK;
}

enum read_result follower_catch_up(struct follower *follower, bool reads_all)
{
    if (!follower->region.bytes)
        return READ_OK;
    uint64_t clears = follower->frames.clears;
    uint64_t count = follower_history(follower)->count;
    bool had_frames = follower->frames.count > 0;
    enum read_result result =
        profile_read_new_frames(&follower->frames, follower->region.bytes, follower->region.size);
    if (result != READ_OK)
        return result;
    if (follower->frames.clears != clears || (follower->frames.count > 0) != had_frames)
        return start_from_region(follower);
    bool is_due = os_now_ns() - follower->read_os_ns >= NS_PER_SECOND;
    if (reads_all || is_due)
        result = learn_whole_profile(follower);
    bool ends_second =
        is_due && !had_frames && result == READ_OK && !follower_process(follower)->is_paused;
    if (ends_second &&
        !seconds_add_frame(&follower->second_maker, &follower->profile, &follower->seconds))
        result = READ_NO_MEMORY;
    return result == READ_OK
               ? average_new_frames(follower, follower_history(follower)->count - count,
                                    reads_all || is_due)
               : result;
}

void follower_free(struct follower *follower)
{
    playback_free(&follower->playback);
    seconds_free(&follower->second_maker);
    history_free(&follower->frames);
    history_free(&follower->seconds);
    notices_free(&follower->notices);
    profile_free(&follower->profile);
}
