#include "region/moments.h"

/* Not qsort, which may call malloc. They are few, and nearly in order. */
void moments_sort(struct region_moment *moments, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        struct region_moment moved = moments[i];
        size_t at = i;
        for (; at > 0 && moments[at - 1].os_ns > moved.os_ns; at--)
            moments[at] = moments[at - 1];
        moments[at] = moved;
    }
}

/* The stretch that begins at `from` ends at the first moment that is far enough to give a rate. */
static size_t stretch_end(const struct region_moment *moments, size_t count, size_t from)
{
    enum { SHORTEST_NS = 100000 };
    size_t to = from + 1;
    while (to < count && moments[to].os_ns - moments[from].os_ns < SHORTEST_NS)
        to++;
    return to;
}

struct stretch_rate {
    double ticks_in_ns;
    double doubt; /* as a share: what the two clocks' grain and the OS's steering can explain */
};

static struct stretch_rate rate_of_stretch(struct region_moment from, struct region_moment to)
{
    const double grain_ns = 1000, steering = 0.0005;
    return (struct stretch_rate){ticks_in_ns_between(from, to),
                                 steering + grain_ns / (double)(to.os_ns - from.os_ns)};
}

static bool rates_agree(struct stretch_rate usual, struct stretch_rate other)
{
    double allowed = usual.ticks_in_ns * (usual.doubt + other.doubt);
    return other.ticks_in_ns <= usual.ticks_in_ns + allowed &&
           other.ticks_in_ns >= usual.ticks_in_ns - allowed;
}

/* Finds the rate that most stretches share. A clock that has none is unsteady, not suspended. */
static bool find_usual_rate(const struct region_moment *moments, size_t count,
                            struct stretch_rate *usual)
{
    size_t lead = 0;
    size_t stretches = 0;
    size_t agreeing = 0;
    for (size_t from = 0, to; (to = stretch_end(moments, count, from)) < count; from = to) {
        struct stretch_rate own = rate_of_stretch(moments[from], moments[to]);
        *usual = lead == 0 ? own : *usual;
        lead += rates_agree(*usual, own) ? 1 : (size_t)-1;
    }
    for (size_t from = 0, to; (to = stretch_end(moments, count, from)) < count; from = to) {
        stretches++;
        agreeing += rates_agree(*usual, rate_of_stretch(moments[from], moments[to]));
    }
    return agreeing * 2 > stretches;
}

void moments_cut_suspends(struct region_moment *moments, size_t count)
{
    struct stretch_rate usual = {0, 0};
    if (!find_usual_rate(moments, count, &usual))
        return;
    for (size_t from = 0, to; from + 1 < count; from = to) {
        to = (size_t)smaller_of(stretch_end(moments, count, from), count - 1);
        if (moments[to].os_ns != moments[from].os_ns &&
            rates_agree(usual, rate_of_stretch(moments[from], moments[to])))
            continue;
        struct region_moment cut = {moments[to].ticks - moments[from].ticks,
                                    moments[to].os_ns - moments[from].os_ns};
        for (size_t i = 0; i < to; i++)
            moments[i] = i < from ? (struct region_moment){moments[i].ticks + cut.ticks,
                                                           moments[i].os_ns + cut.os_ns}
                                  : moments[to];
    }
}
