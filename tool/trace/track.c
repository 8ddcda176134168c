#include "trace/track.h"

#include "analysis/timeline.h"

/* Returns whether it names something that the profile has. */
static bool fit_entry(const struct trace_track *track, const struct entry_list *list,
                      struct entry *entry)
{
    if (track->kind == STREAM_CALLS)
        return entry->step > 0 && entry->step < track->thread->steps.count;
    if (track->kind != STREAM_COUNTERS)
        return true;
    entry->step = index_map_get(&track->stored_process->counters, entry->step);
    return entry->step != NO_INDEX && label_has_value(entry_label(list, entry));
}

bool track_load(const struct trace_track *track, const struct chunk *chunk, enum chunk_part part,
                struct entry_list *list, struct error *error)
{
    uint32_t kept = 0;
    if (!trace_file_load(track->stored_process->file, chunk, part, list, error))
        return false;
    for (uint32_t i = 0; i < list->entries.count; i++) {
        struct entry *entry = &list->entries.at[i];
        if (part != CHUNK_SUMS) {
            entry->start = track_shifted(track, entry->start);
            entry->end = larger_of(entry->start, track_shifted(track, entry->end));
        }
        if (part == CHUNK_ENTRIES)
            entry->ticks = entry->end - entry->start;
        if (fit_entry(track, list, entry) && entry->end <= track->last_ticks)
            list->entries.at[kept++] = *entry;
    }
    list->entries.count = kept;
    return true;
}

enum chunk_part track_best_part(const struct trace_track *track, const struct chunk *chunk,
                                enum chunk_part part)
{
    uint32_t size = part == CHUNK_OUTLINE ? chunk->record.outline_size : chunk->record.sums_size;
    return size > 0 && track_shifted(track, chunk->record.to) <= track->last_ticks ? part
                                                                                   : CHUNK_ENTRIES;
}

struct entry track_open_call(const struct trace_track *track, uint32_t depth,
                             const struct profile_label **label)
{
    const struct profile_thread *thread = track->thread;
    *label = NULL;
    if (track->stored->open.count > 0)
        return track->stored->open.at[depth];
    const struct profile_open_zone *zone = &thread->open.at[depth];
    uint64_t ticks = smaller_of(zone->open_ticks, thread->end_ticks);
    *label = label_in(&thread->labels, zone->label);
    return (struct entry){thread->end_ticks - ticks, thread->end_ticks, zone->step,    depth,
                          .is_open = true,           .count = 1,        .ticks = ticks};
}

struct trace_item track_item(const struct trace_track *track, const struct entry *entry,
                             const struct profile_label *label)
{
    bool is_value = track->kind == STREAM_COUNTERS;
    struct trace_item item = {.start = track_time(track, entry->start),
                              .end = track_time(track, entry->end),
                              .count = entry->count,
                              .busy = profile_ticks_to_ns(track->process, entry->ticks),
                              .step = entry->step,
                              .zone = NO_INDEX,
                              .depth = entry->depth,
                              .is_open = entry->is_open,
                              .is_wait = entry->is_wait,
                              .value = is_value ? double_of_bits(label->value) : 0,
                              .label = is_value ? NULL : label};
    if (track->kind == STREAM_CALLS)
        item.zone = profile_zone_of_step(track->thread, entry->step);
    return item;
}

uint64_t track_time(const struct trace_track *track, uint64_t ticks)
{
    return timeline_time(track->first_start, track->process, ticks);
}

uint64_t track_ticks(const struct trace_track *track, uint64_t time)
{
    uint64_t low = 0;
    for (uint64_t high = INT64_MAX; low < high;) {
        uint64_t middle = low + (high - low) / 2;
        if (track_time(track, middle) < time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}
