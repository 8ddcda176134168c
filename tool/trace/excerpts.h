/* Copies parts of a trace into its profile's timelines, for the views that know only those. */
#ifndef LAPSE_TRACE_EXCERPTS_H
#define LAPSE_TRACE_EXCERPTS_H

#include "trace/trace.h"

/*
 * Gives the profile the slowest calls of a few zones that have none yet. `chosen` has a flag for
 * each zone. If it is NULL and there are no slow calls, the zones are those whose calls have
 * labels, or else the outermost that is called more than once.
 */
bool excerpts_add_slow_calls(const struct trace *trace, struct profile *profile, const bool *chosen,
                             struct error *error);
/* Gives each thread about as many of its latest calls as a timeline would have kept. */
bool excerpts_add_latest_calls(const struct trace *trace, struct profile *profile,
                               struct error *error);

#endif
