#include "view/seconds.h"

#include "view/summary.h"

#include <stdlib.h>

static struct step_so_far *find_step_so_far(struct seconds *seconds, uint32_t offset)
{
    uint32_t *index = index_map_slot(&seconds->steps_by_offset, offset);
    if (index && *index == NO_INDEX && ARRAY_FILL(seconds->steps, seconds->steps.count + 1))
        *index = seconds->steps.count - 1;
    return index && *index != NO_INDEX ? &seconds->steps.at[*index] : NULL;
}

/* Returns NULL if memory runs out. */
static uint8_t *encode_thread_gains(struct seconds *seconds, const struct profile_thread *thread,
                                    bool has_calls, uint32_t *previous, uint8_t *out)
{
    /* As in a frame, the root's entry holds the time that was left out. */
    bool has_left_out = thread->leaves_out && seconds->column == COLUMN_TICKS;
    for (uint32_t i = has_left_out ? 0 : 1; i < thread->steps.count; i++) {
        const struct profile_step *step = &thread->steps.at[i];
        struct step_so_far *so_far = find_step_so_far(seconds, step->offset);
        if (!so_far)
            return NULL;
        struct step_so_far gain = {
            has_calls ? ticks_since(step_figures(thread, i)[COLUMN_CALLS], so_far->calls) : 0,
            ticks_since(i == 0 ? thread->left_out_ticks : step_figures(thread, i)[seconds->column],
                        so_far->self_ticks)};
        so_far->calls += gain.calls;
        so_far->self_ticks += gain.self_ticks;
        if (gain.calls > 0 || gain.self_ticks > 0)
            out = encode_step(out, previous, step->offset, gain.calls, gain.self_ticks);
    }
    return out;
}

bool seconds_add_frame(struct seconds *seconds, const struct profile *profile,
                       struct history *history)
{
    const struct profile_process *process = &profile->processes.at[0];
    uint64_t ticks = ticks_since(process->recorded_ticks, seconds->recorded_ticks);
    size_t entries = process->counters.count + 1;
    uint32_t previous = 0;
    if (ticks == 0)
        return true;
    seconds->recorded_ticks += ticks;
    for (uint32_t i = 0; i < process->thread_count; i++)
        entries += profile->threads.at[i].steps.count;
    uint8_t *bytes = malloc(entries * FRAME_ENTRY_MAX_SIZE);
    uint8_t *out = bytes;
    for (uint32_t i = 0; out && i < process->thread_count; i++)
        out = encode_thread_gains(seconds, &profile->threads.at[i], process_has_clock(process),
                                  &previous, out);
    for (uint32_t i = process->counters.count; out && i > 0; i--)
        out = encode_counter(out, &previous, process->counters.at[i - 1].offset,
                             process->counters.at[i - 1].values);
    bool succeeded =
        out && history_add(history, (struct frame){ticks, 0, bytes,
                                                   (size_t)(encode_frame_end(out, 0) - bytes)});
    history->count += succeeded;
    free(bytes);
    return succeeded;
}

void seconds_free(struct seconds *seconds)
{
    free(seconds->steps.at);
    index_map_free(&seconds->steps_by_offset);
    memset(seconds, 0, sizeof *seconds);
}
