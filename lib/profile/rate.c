#include "profile/rate.h"

#include "os/os.h"
#include "profile/arithmetic.h"
#include "region/moments.h"

static double rate_between(struct region_moment from, struct region_moment to)
{
    return ticks_in_ns_between(from, to) * (double)NS_PER_SECOND;
}

/* A stretch must be long in both clocks, or their grain would look like drift. */
static uint32_t rate_spread_ppm(const struct region_moment *moments, size_t count, double rate)
{
    enum { SHORTEST_STRETCH_NS = 5000000, FEWEST_TICKS = 100, FEWEST_STRETCHES = 2 };
    double shortest_ns = FEWEST_TICKS * (double)NS_PER_SECOND / rate;
    double stretches = 0;
    double sum = 0;
    double sum_of_squares = 0;
    for (size_t from = 0, to = 1; to < count; to++) {
        uint64_t length_ns = moments[to].os_ns - moments[from].os_ns;
        if (length_ns < SHORTEST_STRETCH_NS || (double)length_ns < shortest_ns)
            continue;
        double own = rate_between(moments[from], moments[to]);
        stretches++;
        sum += own;
        sum_of_squares += own * own;
        from = to;
    }
    if (stretches < FEWEST_STRETCHES || sum <= 0)
        return 0;
    double mean = sum / stretches;
    return (uint32_t)(square_root(sum_of_squares / stretches - mean * mean) / mean * 1e6);
}

static struct clock_rate rate_of_sorted(const struct region_moment *moments, size_t count)
{
    if (count < 2 || moments[count - 1].os_ns == moments[0].os_ns)
        return (struct clock_rate){0, 0};
    double rate = rate_between(moments[0], moments[count - 1]);
    if (rate <= 0 || rate > 1e18)
        return (struct clock_rate){0, 0};
    return (struct clock_rate){larger_of(1, (uint64_t)(rate + 0.5)),
                               rate_spread_ppm(moments, count, rate)};
}

struct clock_rate rate_derive(struct region_moment *moments, size_t count, enum clock_kind clock)
{
    moments_sort(moments, count);
    struct clock_rate whole = rate_of_sorted(moments, count);
    moments_cut_suspends(moments, count);
    struct clock_rate awake = rate_of_sorted(moments, count);
    /* The system vouches for the counter. Any other clock may really have changed its pace. */
    if (clock != CLOCK_KIND_COUNTER)
        awake.spread_ppm = whole.spread_ppm;
    return awake.ticks_per_second != 0 ? awake : whole;
}
