/*
 * Gives clang's code the return hooks that gcc's has. clang's own return hook would turn each tail
 * call into a call. For XRay it instead leaves a sled, 11 idle bytes, at each return and before
 * each tail call, and lists them. They are rewritten before the module's code first runs.
 */
#ifndef LAPSE_ARCH_X86_64_SLEDS_H
#define LAPSE_ARCH_X86_64_SLEDS_H

#include "os/compiler.h"

/* Returns false if the module's code cannot be written. Its calls would then never end. */
INTERNAL bool sleds_add_hooks(void);

#endif
