/* Reads the lines `key: value`, which say who ran, what was counted, and how much in all. */
#ifndef LAPSE_CALLGRIND_HEADER_H
#define LAPSE_CALLGRIND_HEADER_H

#include "callgrind/parser.h"

bool parse_header(struct parser *parser, struct text key, struct scanner value);

#endif
