#include "sample/tracks/track.h"

#include "sample/paths.h"

/* Less than this between two charges is only noise in their times. */
enum { LEAST_HOLE_NS = 250000 };

static uint64_t laid_out_until_ns(const struct track *track)
{
    return track->start_ns + track->spans.end;
}

/* One that comes too late has been shown as a hole. */
void track_add(struct track *track, struct charge charge)
{
    if (charge.end_ns <= laid_out_until_ns(track) ||
        !builder_has_memory(track->builder, ARRAY_GROW(track->charges, 1)))
        return;
    struct charge *place = &track->charges.at[track->charges.count - 1];
    for (; place > track->charges.at && place[-1].end_ns > charge.end_ns; place--)
        *place = place[-1];
    *place = charge;
}

static const struct profile_thread *thread_of(const struct track *track)
{
    return &track->builder->threads.at[track->row].thread;
}

static void extend(struct track *track, uint32_t step, enum wait_kind kind, uint64_t ns)
{
    if (ns > 0 && builder_has_memory(track->builder, true))
        builder_has_memory(track->builder, spans_extend(&track->spans, thread_of(track), step, kind,
                                                        track->spans.end + ns));
}

/*
 * Where waits are known, a hole is CPU time that no sample stands for, such as the kernel's. The
 * calls that are open on both sides go on through it.
 */
static void add_hole(struct track *track, struct track_limits limits, uint64_t ns, uint32_t next)
{
    struct spans *spans = &track->spans;
    uint64_t from_ns = larger_of(laid_out_until_ns(track), limits.lost_from_ns);
    bool is_lost = from_ns < smaller_of(limits.lost_until_ns, laid_out_until_ns(track) + ns);
    if (is_lost)
        stream_add_gap(spans->stream, from_ns - track->start_ns, spans->end + ns, 0);
    if (spans->open.count == 0 || is_lost || !limits.knows_waits) {
        spans_break(spans, spans->end + ns);
        return;
    }
    uint32_t common = spans_common_step(spans, thread_of(track), next);
    if (common == next && spans->kind != NOT_WAITING)
        common = thread_of(track)->steps.at[common].from;
    extend(track, paths_find_row(track->builder, track->row, common, UNSAMPLED_ROW), NOT_WAITING,
           ns);
}

/* A wait is noticed only after it, so it may belong before the samples that come first. */
static uint64_t sum_of_waits_from(const struct track *track, uint32_t first)
{
    uint64_t ns = 0;
    for (uint32_t i = first; i < track->charges.count; i++)
        ns += track->charges.at[i].kind == NOT_WAITING ? 0 : track->charges.at[i].ns;
    return ns;
}

static bool goes_on_waiting(const struct charge *last, const struct charge *next)
{
    return next->kind != NOT_WAITING && next->kind == last->kind && next->step == last->step &&
           next->end_ns - next->ns < last->end_ns + LEAST_HOLE_NS;
}

void track_lay_out(struct track *track, struct track_limits limits)
{
    const struct charge *charges = track->charges.at;
    uint32_t count = 0;
    uint64_t sum_ns = 0;
    for (; count < track->charges.count && charges[count].end_ns <= limits.until_ns; count++)
        sum_ns += charges[count].ns;
    if (count == 0 || !builder_has_memory(track->builder, true))
        return;
    /* It may fall behind by what will still be charged. It never gets ahead, but is squeezed. */
    const uint64_t lag_ns = limits.owed_ns + sum_of_waits_from(track, count) + track->sample_ns;
    const uint64_t room_ns = ticks_since(charges[count - 1].end_ns, laid_out_until_ns(track));
    const double scale = sum_ns > room_ns ? (double)room_ns / (double)sum_ns : 1;
    uint64_t spare_ns = ticks_since(room_ns, sum_ns + lag_ns);
    for (const struct charge *charge = charges; charge < charges + count; charge++) {
        uint64_t hole_ns = smaller_of(
            spare_ns, ticks_since(charge->end_ns - charge->ns, laid_out_until_ns(track) + lag_ns));
        hole_ns = hole_ns < LEAST_HOLE_NS ? 0 : hole_ns;
        spare_ns -= hole_ns;
        /* Within one wait, it only makes up for having fallen behind. */
        if (goes_on_waiting(&track->last, charge))
            extend(track, charge->step, charge->kind, hole_ns);
        else if (hole_ns > 0)
            add_hole(track, limits, hole_ns, charge->step);
        track->last = *charge;
        extend(track, charge->step, charge->kind, (uint64_t)((double)charge->ns * scale));
    }
    track->charges.count -= count;
    memmove(track->charges.at, charges + count, track->charges.count * sizeof *charges);
}

void track_free(struct track *track)
{
    free(track->spans.open.at);
    free(track->charges.at);
}
