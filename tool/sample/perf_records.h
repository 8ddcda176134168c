/* What the kernel writes about sampled threads, and what the tracker is told of it. */
#ifndef LAPSE_SAMPLE_PERF_RECORDS_H
#define LAPSE_SAMPLE_PERF_RECORDS_H

#include "sample/tracker.h"

#include <linux/perf_event.h>

/* Asks for the fields that the functions below expect. */
void perf_records_describe(struct perf_event_attr *event, uint32_t stack_size);
uint64_t perf_record_time(const struct perf_event_header *record);
void perf_record_deliver(const struct perf_event_header *record, struct tracker *tracker);

#endif
