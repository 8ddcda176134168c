/* Reads which events a file counts, and each one's cost on a line. */
#ifndef LAPSE_CALLGRIND_EVENTS_H
#define LAPSE_CALLGRIND_EVENTS_H

#include "callgrind/parser.h"

/* What follows `event:`, `events:`, `summary:` and `totals:`. */
bool parse_long_name(struct parser *parser, struct scanner value);
bool parse_events(struct parser *parser, struct scanner value);
bool parse_summary(struct parser *parser, struct scanner value);
bool parse_totals(struct parser *parser, struct scanner value);
/* Sets each event's `on_line`. */
bool parse_costs(struct parser *parser, struct scanner costs);
/* Gives the process the events of the current part. Returns false without memory. */
bool events_list_part(struct parser *parser);
void events_end_part(struct parser *parser);
/* Tells the process the names of the events that it lacks. Returns false without memory. */
bool events_name_unread(struct parser *parser);

#endif
