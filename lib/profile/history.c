#include "profile/history.h"

#include "profile/arithmetic.h"

#include <stdlib.h>

void history_drop_oldest(struct history *history)
{
    free(history->frames.at[0].entries);
    memmove(history->frames.at, history->frames.at + 1,
            --history->frames.count * sizeof *history->frames.at);
}

bool history_add(struct history *history, struct frame frame)
{
    const uint8_t *entries = frame.entries;
    frame.entries = malloc(frame.size + 1);
    if (history->frames.count == REGION_FRAMES_KEPT)
        history_drop_oldest(history);
    if (frame.entries && ARRAY_APPEND(history->frames, frame)) {
        memcpy(frame.entries, entries, frame.size);
        return true;
    }
    free(frame.entries);
    return false;
}

uint64_t history_start_of_last(const struct history *history, uint32_t count)
{
    uint64_t ticks = history->end_ticks;
    for (uint32_t ago = 0; ago < count; ago++) {
        const struct frame *frame = history_frame_ago(history, ago);
        ticks = ticks_since(ticks_since(ticks, frame->ticks), frame->pause_ticks);
    }
    return ticks;
}

void history_free(struct history *history)
{
    for (uint32_t i = 0; i < history->frames.count; i++)
        free(history->frames.at[i].entries);
    free(history->frames.at);
    memset(history, 0, sizeof *history);
}

uint32_t history_slowest(const struct history *history)
{
    uint32_t slowest = 0;
    for (uint32_t ago = 1; ago < history->frames.count; ago++)
        if (history_frame_ago(history, ago)->ticks > history_frame_ago(history, slowest)->ticks)
            slowest = ago;
    return slowest;
}
