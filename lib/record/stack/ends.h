/*
 * Which zone an end closes, where an exception or a longjmp may have skipped other ends.
 *
 * Nothing tells a jump out of a function from its return. So an end closes the innermost zone that
 * its own function began, with all that are still open inside it, unless the innermost one is known
 * to be ended by other functions than its own. That is learned for each begin's place.
 */
#ifndef LAPSE_RECORD_STACK_ENDS_H
#define LAPSE_RECORD_STACK_ENDS_H

#include "record/state/open_zones.h"

/*
 * `innermost` is the innermost zone that is no function or block. Closes the zones that a jump has
 * left, and returns the one for the end. Returns NULL if that was closed too early.
 */
INTERNAL struct region_open_zone *ends_choose_zone(struct recorder *recorder,
                                                   struct region_open_zone *innermost,
                                                   const char *file, const char *function,
                                                   unsigned flags);

#endif
