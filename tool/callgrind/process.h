/* Turns the costs that have been read into a process of the profile. */
#ifndef LAPSE_CALLGRIND_PROCESS_H
#define LAPSE_CALLGRIND_PROCESS_H

#include "callgrind/parser.h"

bool end_process(struct parser *parser);

#endif
