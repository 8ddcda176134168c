/*
 * Reads a binary's code by following its branches, to find every call, and every other way into a
 * function. Bytes that no branch leads to are never changed, and are taken to be able to do
 * anything.
 */
#ifndef LAPSE_COUNT_SURVEY_H
#define LAPSE_COUNT_SURVEY_H

#include "count/code_map.h"

/* After outline_read. */
void survey_code(struct code_map *map);

#endif
