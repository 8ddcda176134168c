/* Passes the counter on to each program that this one starts, whatever environment that is given.
 */
#ifndef LAPSE_COUNT_EXEC_H
#define LAPSE_COUNT_EXEC_H

#include "agent/variables.h"

#include <link.h>

void exec_pass_on(const struct preload *counter, const struct link_map *first);

/* For entries.S. It makes the system call of that number. */
long exec_with_counter(long a, long b, long c, long d, long e, long number);
void exec_entry_4095(void);
void exec_entry_4096(void);

#endif
