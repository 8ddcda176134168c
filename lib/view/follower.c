#include "view/follower.h"

#include "os/os.h"
#include "region/control.h"
#include "view/counters.h"

#include <stdlib.h>

static enum read_result read_whole_profile(struct follower *follower)
{
    struct profile *profile = &follower->profile;
    struct reading reading = follower->region.observe(follower->region.context);
    reading.skips_frames = true;
    follower->control_word = control_word_of(follower->region.bytes);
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

/* A maximum has no rate, and seconds hold only what steps have, so the others get none. */
static bool add_second(struct follower *follower)
{
    const struct measure *measure = profile_measure(&follower->profile);
    return measure->is_maximum || (measure->known & (KNOWN_IN_PART | KNOWN_AS_LEVEL)) ||
           seconds_add_frame(&follower->second_maker, &follower->profile, &follower->seconds);
}

static void forget_seconds(struct follower *follower)
{
    history_free(&follower->seconds);
    seconds_free(&follower->second_maker);
    follower->second_os_ns = os_now_ns();
}

/* Calls come with the clock. For any other measure the seconds begin anew. */
static bool prepare_seconds(struct follower *follower)
{
    const struct measure *measure = profile_measure(&follower->profile);
    uint32_t column = playback_frames_hold(measure)
                          ? COLUMN_TICKS
                          : measure_column(follower_process(follower), measure->name);
    if (column != follower->second_maker.column || follower_uses_frames(follower))
        forget_seconds(follower);
    follower->second_maker.column = column;
    return !follower->region.bytes || follower_uses_frames(follower) ||
           follower->seconds.count > 0 || add_second(follower);
}

enum read_result follower_restart(struct follower *follower)
{
    const struct profile *profile = &follower->profile;
    uint32_t process = follower->playback.process;
    bool has_seconds = prepare_seconds(follower);
    playback_free(&follower->playback);
    if (!playback_start(&follower->playback, profile, process, follower->thread) || !has_seconds)
        return READ_NO_MEMORY;
    follower->playback.is_per_second = !follower_uses_frames(follower);
    playback_average_history(&follower->playback, follower_history(follower), follower->smoothing);
    return READ_OK;
}

static enum read_result start_from_region(struct follower *follower)
{
    forget_seconds(follower);
    enum read_result result = read_whole_profile(follower);
    return result == READ_OK ? follower_restart(follower) : result;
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

/* Until a second has been watched, the run so far stands in for one. */
static enum read_result end_second(struct follower *follower)
{
    bool is_first = !follower->second_maker.has_watched;
    uint64_t count = follower->seconds.count;
    if (!add_second(follower))
        return READ_NO_MEMORY;
    if (follower->seconds.count == count)
        return READ_OK;
    follower->second_maker.has_watched = true;
    if (!is_first || count == 0)
        return average_new_frames(follower, 1, true);
    history_drop_oldest(&follower->seconds);
    follower->seconds.count--;
    return follower_restart(follower);
}

enum read_result follower_take_reading(struct follower *follower)
{
    notices_free(&follower->notices);
    return notices_collect(&follower->notices, &follower->profile) &&
                   playback_learn_steps(&follower->playback)
               ? end_second(follower)
               : READ_NO_MEMORY;
}

enum read_result follower_catch_up(struct follower *follower, bool reads_all)
{
    if (!follower->region.bytes)
        return READ_OK;
    /* In a forked child, another region has taken the place of the one that was followed. */
    bool is_replaced = REGION_AT(region_header, follower->region.bytes, 0)->facts.identity !=
                       follower_process(follower)->facts.identity;
    if (is_replaced)
        history_free(&follower->frames);
    struct history before = follower->frames;
    enum read_result result =
        profile_read_new_frames(&follower->frames, follower->region.bytes, follower->region.size);
    bool has_frames = follower->frames.count > 0;
    if (result != READ_OK)
        return result;
    if (is_replaced || follower->frames.clears != before.clears || has_frames != (before.count > 0))
        return start_from_region(follower);
    uint64_t os_ns = os_now_ns();
    bool is_due = os_ns - follower->second_os_ns >= NS_PER_SECOND;
    reads_all |= is_due || control_word_of(follower->region.bytes) != follower->control_word;
    follower->second_os_ns = is_due ? os_ns : follower->second_os_ns;
    result = reads_all ? learn_whole_profile(follower) : READ_OK;
    if (result != READ_OK || !follower_uses_frames(follower))
        return result == READ_OK && is_due ? end_second(follower) : result;
    return average_new_frames(follower, follower->frames.count - before.count, reads_all);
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
