/* Finds the functions that the program would have called if they were not wrapped. */
#ifndef LAPSE_MEMORY_ORIGINALS_H
#define LAPSE_MEMORY_ORIGINALS_H

#include "os/compiler.h"

/* It may be called before any constructor. */
void *originals_find(const char *name);
/* False if the program has a malloc of its own, which comes before any library's. */
bool originals_can_be_wrapped(void);
/*
 * Withdraws a wrapper unless the allocator itself has that function. Any other leads to malloc, and
 * a plugin may bring its own `new`, which the wrapper would hide.
 */
void originals_withdraw_if_needless(const char *name);
/*
 * A library that is opened with RTLD_DEEPBIND looks in libc before it looks here. So if the wrapper
 * calls libc's function, this makes libc's symbol lead to the wrapper.
 */
void originals_replace_in_libc(const char *name);

#endif
