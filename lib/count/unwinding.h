/* Lets the program's own unwinder through a stub that a signal has interrupted. */
#ifndef LAPSE_COUNT_UNWINDING_H
#define LAPSE_COUNT_UNWINDING_H

#include <link.h>

/* It must be called even if nothing is counted. */
void unwinding_start(const struct link_map *first);

#endif
