/* A process in a container knows itself by other ids than those that lapse sees. */
#ifndef LAPSE_SOURCE_NAMESPACE_H
#define LAPSE_SOURCE_NAMESPACE_H

#include "region/layout.h"

/* The id that the writer of a live region has here, or 0 if it cannot be seen from here. */
uint32_t namespace_find_writer(const struct region_header *header);
/* The id here of the thread that calls itself `own_tid`, or 0. */
uint32_t namespace_find_thread(uint32_t pid_here, uint32_t own_tid);

#endif
