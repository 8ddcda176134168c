#include "profile/rate.h"

#include "os/os.h"
#include "profile/arithmetic.h"

#include <stdlib.h>

static int by_os_time(const void *left, const void *right)
{
    return compare_numbers(((const struct region_moment *)left)->os_ns,
                           ((const struct region_moment *)right)->os_ns);
}

static double rate_between(struct region_moment from, struct region_moment to)
{
    return (double)ticks_since(to.ticks, from.ticks) * (double)NS_PER_SECOND /
           (double)(to.os_ns - from.os_ns);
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

struct clock_rate rate_derive(struct region_moment *moments, size_t count)
{
    qsort(moments, count, sizeof *moments, by_os_time);
    if (count < 2 || moments[count - 1].os_ns == moments[0].os_ns)
        return (struct clock_rate){0, 0};
    double rate = rate_between(moments[0], moments[count - 1]);
    if (rate <= 0 || rate > 1e18)
        return (struct clock_rate){0, 0};
    return (struct clock_rate){larger_of(1, (uint64_t)(rate + 0.5)),
                               rate_spread_ppm(moments, count, rate)};
}
