#include "record/frames/counters.h"

#include "record/names/names.h"
#include "record/state/room.h"

#define NO_MIN bits_of_double(__builtin_inf())
#define NO_MAX bits_of_double(-__builtin_inf())

static struct region_counter *find_counter(struct recorder *recorder, struct name *name)
{
    struct anchor *anchor = recorder->anchor;
    if (!name)
        return NULL;
    uint64_t copy = load_acquire(&name->copy);
    if (copy >> 32 != recorder->owner.generation) {
        size_t size = sizeof(struct region_counter) + sizeof(struct region_text) + name->length;
        uint32_t offset =
            recorder_allocate(recorder, round_up_to(size, FRAME_RECORD_ALIGNMENT), ROOM_FOR_ZONES);
        if (offset == 0)
            return NULL;
        struct region_counter *counter = REGION_AT(region_counter, recorder->base, offset);
        region_write_text((struct region_text *)(counter + 1), name->text, name->length);
        counter->name = offset + (uint32_t)sizeof *counter;
        counter->clears = UINT64_MAX;
        /* Of two threads that make it at once, only one may list it. */
        uint64_t made = (uint64_t)recorder->owner.generation << 32 | offset;
        if (compare_and_swap(&name->copy, &copy, made)) {
            region_add_section(&anchor->region, offset, SECTION_COUNTER, sizeof *counter);
            copy = made;
        }
    }
    return REGION_AT(region_counter, recorder->base, (uint32_t)copy);
}

/* `sign` is 1 for a maximum and -1 for a minimum. A NaN is neither, and raises no trap. */
/* NOLINTNEXTLINE(readability-non-const-parameter): the swap writes through it. */
static void widen_extreme(region_u64 *extreme, double value, double sign)
{
    uint64_t bits = load_relaxed(extreme);
    while (__builtin_isgreater(value * sign, double_of_bits(bits) * sign) &&
           !compare_and_swap(extreme, &bits, bits_of_double(value)))
        continue;
}

uint32_t counters_set(struct recorder *recorder, struct name *name, double value)
{
    struct region_counter *counter = find_counter(recorder, name);
    if (!counter)
        return 0;
    bool restarts = load_acquire(&counter->clears) != recorder->control.state.clears;
    region_u64 *const extremes[] = {&counter->min, &counter->max, &counter->frame_min,
                                    &counter->frame_max};
    for (size_t i = 0; i < COUNT_OF(extremes); i++) {
        if (restarts)
            store_relaxed(extremes[i], i % 2 ? NO_MAX : NO_MIN);
        widen_extreme(extremes[i], value, i % 2 ? 1 : -1);
    }
    store_relaxed(&counter->last, bits_of_double(value));
    if (restarts)
        store_release(&counter->clears, recorder->control.state.clears);
    return offset_in_region(recorder, counter);
}

struct counter_values counters_close_frame(struct region_counter *counter, bool has_extremes)
{
    double last = double_of_bits(load_relaxed(&counter->last));
    if (!has_extremes)
        return (struct counter_values){last, last, last};
    struct counter_values values = {
        last, double_of_bits(__atomic_exchange_n(&counter->frame_min, NO_MIN, __ATOMIC_RELAXED)),
        double_of_bits(__atomic_exchange_n(&counter->frame_max, NO_MAX, __ATOMIC_RELAXED))};
    if (values.min > values.max)
        values.min = values.max = values.last;
    return values;
}
