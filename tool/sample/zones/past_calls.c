#include "sample/zones/past_calls.h"

#include "region/span_codec.h"

/* One search of a ring, as far as it was filled at the start. */
struct search {
    struct live_region region;
    const uint32_t *blocks;
    uint32_t block_count;
    uint64_t oldest, end;
    uint64_t ticks;
};

/* A list that a stray write has closed into a circle must still end. */
static uint64_t longest_list(struct live_region region)
{
    return region.size / sizeof(struct region_section);
}

static void look_for_ring(struct past_calls *calls)
{
    const struct live_region region = calls->region;
    const uint32_t newest = load_acquire(&live_region_header(region)->first_section);
    uint32_t offset = newest;
    for (uint64_t left = longest_list(region); offset != calls->newest_section && left-- > 0;) {
        const struct region_timeline *ring = LIVE_RECORD(region_timeline, region, offset);
        if (!ring)
            break;
        if (ring->section.kind == SECTION_TIMELINE &&
            ring->thread == (size_t)((const char *)calls->thread - region.base))
            calls->ring = ring;
        offset = ring->section.next;
    }
    calls->newest_section = newest;
}

static bool has_dropped_calls(const struct past_calls *calls)
{
    uint32_t offset = load_acquire(&calls->thread->first_warning);
    for (uint64_t left = longest_list(calls->region); offset != 0 && left-- > 0;) {
        const struct region_warning *warning = LIVE_RECORD(region_warning, calls->region, offset);
        if (!warning || warning->code == WARNING_TIMELINE_DROPPED)
            return true;
        offset = warning->next;
    }
    return load_relaxed(&live_region_header(calls->region)->warnings[WARNING_TIMELINE_DROPPED]) > 0;
}

/* Lowers `until_ticks` to the start of each later call that it passes. */
static struct innermost search_stack(const struct past_calls *calls, uint64_t ticks,
                                     uint64_t *until_ticks)
{
    const struct region_open_zone *zone;
    for (uint32_t offset = load_acquire(&calls->thread->top);
         (zone = LIVE_RECORD(region_open_zone, calls->region, offset));
         offset -= (uint32_t)sizeof *zone) {
        uint64_t step_and_flags = load_acquire(&zone->step_and_flags);
        uint64_t start_ticks = load_acquire(&zone->start_ticks);
        if (start_ticks <= ticks || (step_and_flags >> 32 & OPEN_ROOT))
            return (struct innermost){(uint32_t)step_and_flags, false};
        *until_ticks = smaller_of(*until_ticks, start_ticks);
    }
    return (struct innermost){0, true};
}

struct innermost past_calls_still_open(const struct past_calls *calls, uint64_t ticks)
{
    return search_stack(calls, ticks, &(uint64_t){0});
}

static struct region_span record_at(const struct search *search, uint64_t position)
{
    uint64_t block = load_relaxed(&search->blocks[position / SPANS_IN_BLOCK % search->block_count]);
    const struct region_span *record = LIVE_RECORD(
        region_span, search->region, block + position % SPANS_IN_BLOCK * sizeof *record);
    return record ? (struct region_span){load_acquire(&record->start_ticks),
                                         load_acquire(&record->rest)}
                  : record_of_kind(RING_MARK, 0, 0);
}

/* Reads the first call from `position` on, and moves past it. Returns false if there is none. */
static bool next_call(const struct search *search, uint64_t *position, struct span *call)
{
    while (*position < search->end) {
        struct region_span record = record_at(search, (*position)++);
        if (kind_of_record(record) != RING_CALL)
            continue;
        *call =
            span_decode(span_is_long(record) ? record_at(search, *position - 2) : record, record);
        return true;
    }
    return false;
}

static bool had_ended(const struct search *search, uint64_t position)
{
    struct span call;
    return next_call(search, &position, &call) && call.start_ticks + call.ticks <= search->ticks;
}

/* The call at `low` is one. Strides grow, since the answer is mostly near. */
static uint64_t find_last_ended(const struct search *search, uint64_t low)
{
    uint64_t stride = 1;
    for (; had_ended(search, low + stride); stride *= 2)
        low += stride;
    while ((stride /= 2) > 0)
        low += had_ended(search, low + stride) ? stride : 0;
    return low;
}

static uint32_t step_outside(struct live_region region, uint32_t offset)
{
    const struct region_step *step = LIVE_RECORD(region_step, region, offset);
    return step ? step_from(step) : 0;
}

/*
 * Calls are in the order of their ends, so the first that had begun by then is the innermost. The
 * `depth` zones around the last call that had ended were still open, so the search can stop at a
 * later call that lies right inside those.
 */
static void search_onward(struct past_calls *calls, const struct search *search, uint64_t position,
                          uint32_t depth)
{
    for (struct span call; next_call(search, &position, &call);) {
        bool had_begun = call.start_ticks <= search->ticks;
        calls->until_ticks =
            smaller_of(calls->until_ticks, call.start_ticks + (had_begun ? call.ticks : 0));
        if (had_begun || call.depth <= depth) {
            calls->step = had_begun ? call.step : step_outside(calls->region, call.step);
            return;
        }
    }
}

/* Returns false if the ring no longer reaches back so far. */
static bool search_ring(struct past_calls *calls, uint64_t ticks)
{
    const struct region_timeline *ring = calls->ring;
    struct search search = {calls->region, .end = load_acquire(&ring->end), .ticks = ticks};
    search.block_count = load_acquire(&ring->block_count);
    search.blocks = live_region_at(calls->region, ring->blocks,
                                   (uint64_t)search.block_count * sizeof *search.blocks);
    search.oldest = live_ring_oldest(ring);
    if (!search.blocks || search.block_count == 0 ||
        search.end > search.oldest + calls->region.size / sizeof(struct region_span))
        return false;
    /* A long call needs the record before it, and the writer may be about to take that. */
    uint64_t position = search.oldest + (search.oldest > 0 ? MOST_RECORDS_OF_A_CALL : 0);
    if (calls->position > position && had_ended(&search, calls->position))
        position = calls->position;
    struct span last_ended = {.depth = 0};
    if (had_ended(&search, position)) {
        position = calls->position = find_last_ended(&search, position);
        next_call(&search, &position, &last_ended);
    } else {
        position = calls->position = 0;
    }
    if (position < search.oldest)
        return false;
    search_onward(calls, &search, position, last_ended.depth);
    return live_ring_oldest(ring) <= ticks_since(calls->position, 1);
}

/* A call is put into the ring before it leaves the stack, so in this order none is missed. */
struct innermost past_calls_at(struct past_calls *calls, uint64_t ticks)
{
    if (ticks >= calls->from_ticks && ticks < calls->until_ticks)
        return (struct innermost){calls->step, false};
    calls->from_ticks = ticks;
    calls->until_ticks = load_acquire(&calls->thread->last_ticks);
    struct innermost open = search_stack(calls, ticks, &calls->until_ticks);
    calls->step = open.step;
    if (load_acquire(&calls->thread->last_ticks) <= ticks)
        return open;
    if (!calls->ring)
        look_for_ring(calls);
    if (!open.may_have_more && !has_dropped_calls(calls) &&
        (!calls->ring || search_ring(calls, ticks)))
        return (struct innermost){calls->step, false};
    calls->until_ticks = 0;
    return (struct innermost){open.step, true};
}
