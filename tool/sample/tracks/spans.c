#include "sample/tracks/spans.h"

#include <string.h>

static uint32_t innermost_step(const struct spans *spans)
{
    return spans->open.count > 0 ? spans->open.at[spans->open.count - 1].step : 0;
}

static void close_innermost(struct spans *spans)
{
    struct entry *entry = &spans->open.at[--spans->open.count];
    struct region_label cause = {0};
    entry->end = spans->end;
    if (entry->is_wait) {
        cause.length = strlen(wait_words[spans->kind].key);
        memcpy(cause.text, wait_words[spans->kind].key, cause.length);
    }
    stream_add(spans->stream, entry, &cause, entry->is_wait ? OPEN_HAS_TEXT : 0);
}

static bool is_waiting(const struct spans *spans)
{
    return spans->open.count > 0 && spans->open.at[spans->open.count - 1].is_wait;
}

/* A step comes after the one that leads to it. */
uint32_t spans_common_step(const struct spans *spans, const struct profile_thread *thread,
                           uint32_t step)
{
    for (uint32_t open = innermost_step(spans); open != step;) {
        uint32_t *later = open > step ? &open : &step;
        *later = thread->steps.at[*later].from;
    }
    return step;
}

/* A wait's row is a call like any other, so a stretch has the same paths as the whole run. */
bool spans_extend(struct spans *spans, const struct profile_thread *thread, uint32_t step,
                  enum wait_kind kind, uint64_t end)
{
    const uint32_t common = spans_common_step(spans, thread, step);
    while (innermost_step(spans) != common || (is_waiting(spans) && kind != spans->kind))
        close_innermost(spans);
    uint32_t more = 0;
    for (uint32_t at = step; at != common; at = thread->steps.at[at].from)
        more++;
    if (more > 0 && !ARRAY_GROW(spans->open, more))
        return false;
    for (uint32_t at = step, depth = spans->open.count; at != common;
         at = thread->steps.at[at].from) {
        depth--;
        spans->open.at[depth] = (struct entry){spans->end, .step = at, .depth = depth};
    }
    const struct entry wait = {spans->end, .step = step, .depth = spans->open.count,
                               .is_wait = true};
    spans->kind = kind;
    spans->end = end;
    return kind == NOT_WAITING || is_waiting(spans) || ARRAY_APPEND(spans->open, wait);
}

void spans_break(struct spans *spans, uint64_t end)
{
    while (spans->open.count > 0)
        close_innermost(spans);
    spans->end = end;
}

void spans_tell_open(struct spans *spans)
{
    for (uint32_t i = 0; i < spans->open.count; i++)
        spans->open.at[i].end = spans->end;
    stream_set_open(spans->stream, spans->open.at, spans->open.count);
}
