/* Turns the agent's records into calls to the tracker. A faulty program may have damaged them. */
#ifndef LAPSE_SOURCES_AGENT_RECORDS_H
#define LAPSE_SOURCES_AGENT_RECORDS_H

#include "agent/channel.h"
#include "sample/tracker.h"

void agent_record_deliver(const struct record *record, bool is_sample, struct tracker *tracker);
/* The process runs a program that the agent cannot get into. */
void agent_records_tell_unreachable(struct tracker *tracker, uint32_t pid, const char *program,
                                    uint64_t time_ns);

#endif
