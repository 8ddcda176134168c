/* A sampled program's track as the page shows it, which may be without its inlined functions. */
#include "analysis/waiting.h"
#include "formats/web/documents.h"

#include <stdlib.h>

struct collector {
    const struct profile *profile;
    const struct profile_thread *thread;
    uint32_t *depths; /* for each step, how many that are shown lead to it, itself too */
    uint32_t zone;
    struct entry_list pieces;
    bool is_out_of_memory;
};

static bool is_shown(const struct profile *profile, const struct profile_thread *thread,
                     uint32_t step)
{
    return !(thread->steps.at[step].flags & STEP_INLINED) || profile->shows_inlined ||
           profile->processes.at[thread->process].usually_shows_inlined;
}

static uint32_t *find_depths(const struct profile *profile, const struct profile_thread *thread)
{
    uint32_t *depths = calloc((size_t)thread->steps.count + 1, sizeof *depths);
    for (uint32_t i = 1; depths && i < thread->steps.count; i++)
        depths[i] = depths[thread->steps.at[i].from] + is_shown(profile, thread, i);
    return depths;
}

/* Such as (sleeping). Its waits are drawn in its place, and not below it. */
static bool only_waits(const struct profile *profile, const struct profile_thread *thread,
                       uint32_t step)
{
    const struct profile_process *process = &profile->processes.at[thread->process];
    const uint32_t wait = measure_column(process, WAIT_NAME);
    const uint32_t cpu = measure_column(process, CPU_NAME);
    const uint64_t *figures = step_figures(thread, step);
    return wait != NO_INDEX && cpu != NO_INDEX && figures[wait] > 0 && figures[cpu] == 0;
}

uint32_t web_sampled_depth(const struct profile *profile, const struct profile_thread *thread,
                           const struct trace_item *item)
{
    uint32_t depth = item->is_wait && !only_waits(profile, thread, item->step);
    for (uint32_t at = thread->steps.at[item->step].from; at != 0; at = thread->steps.at[at].from)
        depth += is_shown(profile, thread, at);
    return depth;
}

uint32_t web_sampled_depths(const struct profile *profile, const struct trace_track *track)
{
    uint32_t *depths = find_depths(profile, track->thread);
    uint32_t most = depths ? 0 : track->depths;
    for (uint32_t i = 0; depths && i < track->thread->steps.count; i++)
        most = (uint32_t)larger_of(most, depths[i] + 1);
    free(depths);
    return (uint32_t)smaller_of(most, track->depths);
}

static void collect_piece(void *context, const struct trace_item *item)
{
    struct collector *collector = context;
    const struct profile_thread *thread = collector->thread;
    if (collector->zone != NO_INDEX && item->zone != collector->zone)
        return;
    const bool is_wait_row = only_waits(collector->profile, thread, item->step);
    if (!item->is_wait && (is_wait_row || !is_shown(collector->profile, thread, item->step)))
        return;
    const uint32_t depth =
        collector->depths[thread->steps.at[item->step].from] + (item->is_wait && !is_wait_row);
    const struct entry piece = {
        item->start,          item->end,          item->step, depth, item->is_wait,
        .count = item->count, .ticks = item->busy};
    collector->is_out_of_memory |= !entry_list_add(&collector->pieces, piece, item->label);
}

static int by_depth_and_time(const void *left, const void *right)
{
    const struct entry *a = left;
    const struct entry *b = right;
    return a->depth != b->depth ? compare_numbers(a->depth, b->depth)
                                : compare_numbers(a->start, b->start);
}

static void visit_in_order(const struct collector *collector, struct trace_visitor visitor)
{
    struct trace_item item = {0};
    for (uint32_t i = 0; i < collector->pieces.entries.count; i++) {
        const struct entry *piece = &collector->pieces.entries.at[i];
        /* Merged pieces from two depths of the trace may overlap in one of the page's. */
        const uint64_t start = larger_of(piece->start, item.depth == piece->depth ? item.end : 0);
        item = (struct trace_item){.start = start,
                                   .end = larger_of(piece->end, start),
                                   .busy = piece->ticks,
                                   .count = piece->count,
                                   .step = piece->step,
                                   .zone = profile_zone_of_step(collector->thread, piece->step),
                                   .depth = piece->depth,
                                   .is_wait = piece->is_wait,
                                   .label = entry_label(&collector->pieces, piece)};
        visitor.visit(visitor.context, &item);
    }
}

bool web_visit_sampled(const struct web_subject *subject, const struct trace_track *track,
                       struct trace_window window, uint32_t zone, struct trace_visitor visitor)
{
    struct collector collector = {subject->profile, track->thread,
                                  find_depths(subject->profile, track->thread), .zone = zone};
    bool succeeded = collector.depths &&
                     trace_visit(track, window, (struct trace_visitor){collect_piece, &collector},
                                 subject->error) &&
                     !collector.is_out_of_memory;
    if (succeeded) {
        ARRAY_SORT(collector.pieces.entries, by_depth_and_time);
        visit_in_order(&collector, visitor);
    }
    entry_list_free(&collector.pieces);
    free(collector.depths);
    return succeeded;
}
