/* The kept frames for the page: their lengths, the zones that fill them, and their counters. */
#include "analysis/timeline.h"
#include "formats/web/documents.h"
#include "view/counters.h"

#include <stdlib.h>

/* As many as colours can tell apart. The rest are stacked as one. */
enum { STACKED_ZONES = 8 };

struct stack {
    struct playback playback;
    zone_slices slices;
    uint32_t zones[STACKED_ZONES];
    uint32_t zone_count;
};

const struct history *web_history(const struct profile_process *process, uint64_t frame_set)
{
    static const struct history none;
    for (uint32_t i = 0; i < process->frame_sets.count; i++)
        if (web_frame_set_id(&process->frame_sets.at[i]) == frame_set)
            return &process->frame_sets.at[i].history;
    return frame_set == 0 ? &process->history : &none;
}

const struct profile_process *web_process_with_frames(const struct profile *profile,
                                                      struct web_query query)
{
    const struct profile_process *most =
        &profile->processes.at[profile->threads.at[query.first_thread].process];
    const bool is_all = query.thread_count == profile->threads.count;
    for (uint32_t i = 0; is_all && i < profile->processes.count; i++)
        if (web_history(&profile->processes.at[i], query.frame_set)->count >
            web_history(most, query.frame_set)->count)
            most = &profile->processes.at[i];
    return most;
}

bool web_start_playback(struct playback *playback, const struct profile *profile,
                        struct web_query query)
{
    uint32_t process = (uint32_t)(web_process_with_frames(profile, query) - profile->processes.at);
    return playback_start(playback, profile, process,
                          query.thread_count == 1 ? query.first_thread : NO_INDEX);
}

/* Squares, so that a zone that makes one hitch is not lost among those that are always there. */
static bool choose_stacked_zones(struct stack *stack, const struct history *history)
{
    uint32_t count = stack->playback.summary.zones.count;
    double *weights = calloc(count, sizeof *weights);
    bool succeeded = weights != NULL;
    for (uint32_t i = 0; succeeded && i < history->frames.count; i++) {
        succeeded = playback_slice_frame(&stack->playback, &history->frames.at[i], &stack->slices);
        for (uint32_t at = 0; succeeded && at < stack->slices.count; at++) {
            double ns = (double)stack->slices.at[at].self_ns;
            weights[stack->slices.at[at].zone] += ns * ns;
        }
    }
    while (succeeded && stack->zone_count < STACKED_ZONES) {
        uint32_t heaviest = 0;
        for (uint32_t zone = 1; zone < count; zone++)
            heaviest = weights[zone] > weights[heaviest] ? zone : heaviest;
        if (heaviest == 0)
            break;
        weights[heaviest] = 0;
        stack->zones[stack->zone_count++] = heaviest;
    }
    free(weights);
    return succeeded;
}

static void write_stack_of_frame(struct json *json, struct stack *stack, const struct frame *frame)
{
    uint64_t self_ns[STACKED_ZONES + 1] = {0};
    json->failed |= !playback_slice_frame(&stack->playback, frame, &stack->slices);
    for (uint32_t i = 0; i < stack->slices.count; i++) {
        uint32_t layer = 0;
        while (layer < stack->zone_count && stack->zones[layer] != stack->slices.at[i].zone)
            layer++;
        self_ns[layer] += stack->slices.at[i].self_ns;
    }
    json_open_array(json, NULL);
    for (uint32_t layer = 0; layer <= stack->zone_count; layer++)
        json_number(json, NULL, self_ns[layer]);
    json_close_array(json);
}

static void write_stacks(struct json *json, const struct profile *profile, struct web_query query,
                         const struct history *history)
{
    struct stack stack = {.zone_count = 0};
    json->failed |= !web_start_playback(&stack.playback, profile, query) ||
                    !choose_stacked_zones(&stack, history);
    for (uint32_t i = 0; json_next_value(json, "zones", i, stack.zone_count); i++)
        json_number(json, NULL, web_zone_id(&stack.playback.summary, stack.zones[i]));
    json_open_array(json, "stacks");
    for (uint32_t i = 0; !json->failed && i < history->frames.count; i++)
        write_stack_of_frame(json, &stack, &history->frames.at[i]);
    json_close_array(json);
    free(stack.slices.at);
    playback_free(&stack.playback);
}

/* Each frame's length, and its start on the timeline. */
static void write_times(struct json *json, uint64_t first_start,
                        const struct profile_process *process, const struct history *history)
{
    for (uint32_t i = 0; json_next_value(json, "lengths", i, history->frames.count); i++)
        json_number(json, NULL, profile_ticks_to_ns(process, history->frames.at[i].ticks));
    uint64_t ticks = history_start_of_last(history, history->frames.count);
    for (uint32_t i = 0; json_next_value(json, "starts", i, history->frames.count); i++) {
        ticks += history->frames.at[i].pause_ticks;
        json_number(json, NULL, timeline_time(first_start, process, ticks));
        ticks += history->frames.at[i].ticks;
    }
}

/* Its last value; or its last, least and greatest, if those differ. */
static void write_counter_values(struct json *json, struct counter_values values)
{
    const double each[] = {values.last, values.min, values.max};
    if (values.min == values.last && values.max == values.last) {
        web_write_counter_value(json, NULL, values.last);
        return;
    }
    for (uint32_t i = 0; json_next_value(json, NULL, i, COUNT_OF(each)); i++)
        web_write_counter_value(json, NULL, each[i]);
}

/* For each frame, the values of each of the process's counters, or null. */
static void write_counters(struct json *json, const struct profile_process *process,
                           const struct history *history)
{
    counter_list counters = {NULL, 0, 0};
    bool knows_all = true;
    for (uint32_t i = 0; json_next_value(json, "counters", i, history->frames.count); i++) {
        json->failed |= !counters_of_frame(&counters, process, &history->frames.at[i], &knows_all);
        json_open_array(json, NULL);
        for (uint32_t at = 0, next = 0; at < process->counters.count; at++) {
            if (next < counters.count &&
                counters.at[next].offset == process->counters.at[at].offset)
                write_counter_values(json, counters.at[next++].values);
            else
                json_null(json, NULL);
        }
        json_close_array(json);
    }
    free(counters.at);
}

/* It is empty if no frame is kept. */
void web_write_frames(struct json *json, const struct web_subject *subject, struct web_query query)
{
    const struct profile *profile = &subject->shown;
    const struct profile_process *process =
        query.thread_count > 0 ? web_process_with_frames(profile, query) : NULL;
    const struct history *history = process ? web_history(process, query.frame_set) : NULL;
    if (history == NULL || history->frames.count == 0)
        return;
    json_number(json, "process", (uint64_t)(process - profile->processes.at));
    json_number(json, "first", web_first_frame(history));
    write_times(json, subject->first_start, process, history);
    write_stacks(json, profile, query, history);
    write_counters(json, process, history);
}
