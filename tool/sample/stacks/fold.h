/*
 * Shortens a recursive stack as it is given, from the outermost call inward. A loop of calls is cut
 * out unless something was first entered within it. So all that was open is still there, below its
 * first caller; every call that remains did happen; and the length does not follow the depth.
 */
#ifndef LAPSE_STACKS_FOLD_H
#define LAPSE_STACKS_FOLD_H

#include "profile/containers.h"

struct folded_call {
    uint32_t key;
    uint32_t node; /* the user's own, and NO_INDEX at first */
};

struct fold {
    ARRAY_OF(struct folded_call) calls;
    ARRAY_OF(uint32_t) places; /* by key: where it last was among the calls, which may be stale */
    ARRAY_OF(uint32_t) firsts; /* the same for its first entry, which is never cut out */
    uint32_t last_first;       /* the place of the innermost first entry */
    bool lacks_memory;
};

void fold_restart(struct fold *fold);
/* Keys are small numbers. Returns whether it is the key's first entry. */
bool fold_enter(struct fold *fold, uint32_t key);
/* The same for an inlined call, which means nothing without its caller and so closes no loop. */
bool fold_enter_inlined(struct fold *fold, uint32_t key);
void fold_free(struct fold *fold);

#endif
