#include "record/state/rate.h"

#include "region/moments.h"

#define MOMENT_SPACING_NS UINT64_C(50000000)

struct region_moment rate_moment_now(const struct anchor *anchor)
{
    struct recorder *recorder = this_recorder;
    if (anchor->clock.kind != CLOCK_KIND_SUPPLIED || !recorder->anchor ||
        !recorder_is_busy(recorder) || recorder->event.is_calling_back)
        return clock_moment(&anchor->clock);
    recorder->event.is_calling_back = true;
    struct region_moment now = clock_moment(&anchor->clock);
    recorder->event.is_calling_back = false;
    return now;
}

void rate_store_moment(struct anchor *anchor, struct region_moment moment)
{
    uint32_t index = fetch_and_add(&anchor->unforked->moments_stored, 1) % REGION_MOMENTS;
    struct region_moment *place = &region_live(&anchor->region)->moments[index];
    store_relaxed(&place->os_ns, 0);
    store_release(&place->ticks, moment.ticks);
    store_release(&place->os_ns, moment.os_ns);
}

/* Moments come ever further apart, so that even a short run that is killed has a good pair. */
void rate_measure(struct recorder *recorder, uint64_t ticks, uint64_t now)
{
    struct anchor *anchor = recorder->anchor;
    struct region_moment start = region_header(&anchor->region)->start;
    struct region_moment moment = anchor->clock.kind == CLOCK_KIND_SUPPLIED
                                      ? (struct region_moment){ticks, os_now_ns()}
                                      : clock_moment(&anchor->clock);
    uint64_t run_ns = ticks_since(moment.os_ns, start.os_ns);
    uint64_t previous_ns = load_relaxed(&anchor->unforked->last_moment_ns);
    if (ticks_since(moment.os_ns, previous_ns) >= smaller_of(run_ns / 3, MOMENT_SPACING_NS) &&
        compare_and_swap(&anchor->unforked->last_moment_ns, &previous_ns, moment.os_ns))
        rate_store_moment(anchor, moment);
    uint64_t wait = ticks_since(moment.ticks, start.ticks) / (run_ns / (MOMENT_SPACING_NS / 4) + 2);
    recorder->rate_due_ticks = smaller_of(now + wait + 1, INT64_MAX);
}

double rate_ns_in_tick(const struct anchor *anchor)
{
    const struct region_header *header = region_header(&anchor->region);
    if (header->facts.unit[0])
        return 1;
    if (header->facts.ticks_per_second != 0)
        return (double)NS_PER_SECOND / (double)header->facts.ticks_per_second;
    /* A few of the latest are enough to show a suspend, and fit on any stack. */
    enum { LATEST = 8 };
    struct region_moment moments[LATEST + 2] = {header->start};
    const struct region_moment *stored = region_live(&anchor->region)->moments;
    uint32_t end = load_relaxed(&anchor->unforked->moments_stored);
    size_t count = 1;
    for (uint32_t i = end - LATEST; i != end; i++)
        count += moment_read(&stored[i % REGION_MOMENTS], &moments[count]);
    moments[count++] = rate_moment_now(anchor);
    moments_sort(moments, count);
    moments_cut_suspends(moments, count);
    return (double)(moments[count - 1].os_ns - moments[0].os_ns) /
           (double)larger_of(1, ticks_since(moments[count - 1].ticks, moments[0].ticks));
}
