#include "record/stack/ends.h"

#include "record/names/names.h"
#include "record/stack/stack.h"
#include "record/stack/timekeeper.h"

/* The innermost open zone that the function has begun, or NULL. */
static struct region_open_zone *find_own_zone(struct region_open_zone *zone, uint64_t function,
                                              unsigned flags)
{
    for (; !(open_flags(zone) & OPEN_ROOT) && skipped_begins(zone) == 0; zone--) {
        if (open_flags(zone) & OPEN_BEGUN) {
            if (place_of_begun_zone(zone) && place_of_begun_zone(zone)->function == function)
                return zone;
        } else if (!(open_flags(zone) & OPEN_CODE) && !(flags & LAPSE_END_PASSES_SCOPES_)) {
            break;
        }
    }
    return NULL;
}

static uint32_t count_begun_zones(const struct region_open_zone *from,
                                  const struct region_open_zone *to)
{
    uint32_t count = 0;
    for (; from <= to; from++)
        count += (open_flags(from) & OPEN_BEGUN) != 0;
    return count;
}

static uint32_t depth_of_stack(const struct recorder *recorder)
{
    return (uint32_t)(innermost_zone(recorder) - recorder->thread->stack);
}

/* An end without a zone of its function's own shows that the zones it passed were not left. */
static bool is_spare_end(struct recorder *recorder, uintptr_t function)
{
    struct passed_zones *passed = &recorder->unpaired.passed;
    if (passed->function != function || passed->count == 0)
        return false;
    if (passed->innermost_place)
        store_relaxed(&passed->innermost_place->ended_in, ENDED_ANYWHERE);
    if (depth_of_stack(recorder) > passed->depth)
        return false;
    passed->count--;
    return true;
}

struct region_open_zone *ends_choose_zone(struct recorder *recorder,
                                          struct region_open_zone *innermost, const char *file,
                                          const char *function, unsigned flags)
{
    uintptr_t here = (uintptr_t)function;
    bool is_begun = (open_flags(innermost) & OPEN_BEGUN) != 0;
    struct name *place = is_begun ? place_of_begun_zone(innermost) : NULL;
    if (!function || (is_begun && is_ended_in(place, here)))
        return innermost;
    bool is_new = place && load_relaxed(&place->ended_in) == 0;
    struct region_open_zone *own =
        find_own_zone(innermost, names_function_hash(file, function), flags);
    if (!own && is_spare_end(recorder, here))
        return NULL;
    /* A begin that takes its name from elsewhere, and has never been ended, is a wrapper's. */
    if (!own || (own != innermost && is_new && load_relaxed(&place->takes_any_name))) {
        if (place && !is_ended_in(place, here))
            store_relaxed(&place->ended_in, is_new ? ENDED_ANYWHERE : here);
        return innermost;
    }
    if (own != innermost) {
        uint32_t count = count_begun_zones(own + 1, innermost);
        stack_close_unended(recorder, own + 1, timekeeper_settle(recorder));
        recorder->unpaired.passed =
            (struct passed_zones){here, place, count, depth_of_stack(recorder) - 1};
    }
    if (!is_ended_in(place_of_begun_zone(own), here))
        store_relaxed(&place_of_begun_zone(own)->ended_in, here);
    return own;
}
