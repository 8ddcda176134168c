/* Decides which functions need a counter at their start, and finds room for the jump to it. */
#ifndef LAPSE_COUNT_STARTS_H
#define LAPSE_COUNT_STARTS_H

#include "count/code_map.h"

/*
 * After survey_code. It marks the pieces, and the instructions that move. A site with no room for a
 * far target gets an island in `islands`, by its address, if there is one in reach.
 */
void starts_choose(struct code_map *map, struct index_map *islands);
/* Whether something other than a counted call may enter it. */
bool starts_need_counter(const struct code_map *map, const struct function *function);
/* Whether only the short jumps of its `short_caller` come to the counter at its start. */
bool starts_count_one_edge(const struct code_map *map, const struct function *function);

#endif
