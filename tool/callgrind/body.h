/* Reads the lines that say where the costs were spent, and adds those up. */
#ifndef LAPSE_CALLGRIND_BODY_H
#define LAPSE_CALLGRIND_BODY_H

#include "callgrind/parser.h"

/* A line `key=value`. */
bool parse_specification(struct parser *parser, struct text key, struct scanner value);
/* A line of positions and costs. */
bool parse_cost_line(struct parser *parser, struct scanner line);

#endif
