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
    spans->kind = NOT_WAITING;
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

bool spans_extend(struct spans *spans, const struct profile_thread *thread, uint32_t step,
                  enum wait_kind kind, uint64_t end)
{
    uint32_t common = spans_common_step(spans, thread, step);
    /* A thread's (unsampled) time may be either on a CPU or off it. */
    if (common == step && kind != spans->kind && step == innermost_step(spans))
        common = thread->steps.at[step].from;
    while (innermost_step(spans) != common)
        close_innermost(spans);
    uint32_t more = 0;
    for (uint32_t at = step; at != common; at = thread->steps.at[at].from)
        more++;
    if (more > 0 && !ARRAY_GROW(spans->open, more))
        return false;
    for (uint32_t at = step, depth = spans->open.count; at != common;
         at = thread->steps.at[at].from) {
        depth--;
        spans->open.at[depth] = (struct entry){spans->end, spans->end, at, depth,
                                               .is_wait = at == step && kind != NOT_WAITING};
    }
    spans->kind = kind;
    spans->end = end;
    return true;
}

void spans_break(struct spans *spans, uint64_t end)
{
    while (spans->open.count > 0)
        close_innermost(spans);
    spans->end = end;
}

void spans_tell_open(struct spans *spans)
{
    spans_break(spans, spans->end);
}
