/* What the kernel writes about sampled threads, and what the tracker is told of it. */
#ifndef LAPSE_SOURCES_PERF_RECORDS_H
#define LAPSE_SOURCES_PERF_RECORDS_H

#include "sample/tracker.h"

#include <linux/perf_event.h>

/* Asks for the fields that the functions below expect. */
void perf_records_describe(struct perf_event_attr *event, uint32_t stack_size);
/* These two read only the header, as the rest may go round the end of a ring. */
size_t perf_record_time_offset(const struct perf_event_header *record);
/* A sample has room for more stack than it may hold, and must be cut to this size. */
size_t perf_record_used_size(const struct perf_event_header *record, uint64_t last_word);
void perf_record_deliver(const struct perf_event_header *record, struct tracker *tracker);

#endif
