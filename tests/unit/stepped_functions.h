/* Functions that are built with the compiler hooks. Each adds 1 to `entered` once it has begun. */
#ifndef LAPSE_TESTS_STEPPED_FUNCTIONS_H
#define LAPSE_TESTS_STEPPED_FUNCTIONS_H

#include <stdint.h>

/* A call, a recursion, and a chain of tail calls that comes back to a function. */
void call_hooked_functions(volatile uint64_t *entered);

#endif
