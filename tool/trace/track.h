/* Reads a track's chunks, as entries that fit its profile and count from its process's start. */
#ifndef LAPSE_TRACE_TRACK_H
#define LAPSE_TRACE_TRACK_H

#include "trace/file.h"
#include "trace/query.h"
#include "trace/thinning.h"

/* Replaces the list. An entry of a counter gets that counter's place in its process. */
bool track_load(const struct trace_track *track, const struct chunk *chunk, enum chunk_part part,
                struct entry_list *list, struct error *error);
/* The part, if the chunk has it and that holds nothing that the track leaves out; else the entries.
 */
enum chunk_part track_best_part(const struct trace_track *track, const struct chunk *chunk,
                                enum chunk_part part);
/* `depth` is below the track's `open_count`. */
struct entry track_open_call(const struct trace_track *track, uint32_t depth,
                             const struct profile_label **label);
struct trace_item track_item(const struct trace_track *track, const struct entry *entry,
                             const struct profile_label *label);

uint64_t track_time(const struct trace_track *track, uint64_t ticks);
/* The first tick whose time is no earlier. */
uint64_t track_ticks(const struct trace_track *track, uint64_t time);

/* Of a time in its records. */
static inline uint64_t track_shifted(const struct trace_track *track, uint64_t ticks)
{
    return ticks_since(ticks + track->stored->shift_ticks, 0);
}

static inline const chunk_list *track_chunks(const struct trace_track *track)
{
    return &track->stored->chunks;
}

#endif
