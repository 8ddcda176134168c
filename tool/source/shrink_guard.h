/* Makes pages that vanish from a mapped file read as zeros, where they would raise SIGBUS. */
#ifndef LAPSE_SOURCE_SHRINK_GUARD_H
#define LAPSE_SOURCE_SHRINK_GUARD_H

#include "os/compiler.h"

/* Maps the file as shared. Returns NULL and sets errno on failure. */
void *shrink_guard_map(int descriptor, size_t size, int protection);
/* Whether any of the mapping has been replaced by zeros. */
bool shrink_guard_has_tripped(const void *bytes);
void shrink_guard_unmap(const void *bytes);

#endif
