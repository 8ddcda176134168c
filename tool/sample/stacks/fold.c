#include "sample/stacks/fold.h"

#include <stdlib.h>

void fold_restart(struct fold *fold)
{
    fold->calls.count = fold->last_first = 0;
}

static bool is_at(const struct fold *fold, uint32_t key, uint32_t place)
{
    return place < fold->calls.count && fold->calls.at[place].key == key;
}

static bool append(struct fold *fold, uint32_t key)
{
    bool is_first = key >= fold->firsts.count || !is_at(fold, key, fold->firsts.at[key]);
    if (!ARRAY_FILL(fold->places, key + 1) || !ARRAY_FILL(fold->firsts, key + 1) ||
        !ARRAY_APPEND(fold->calls, (struct folded_call){key, NO_INDEX})) {
        fold->lacks_memory = true;
        return false;
    }
    fold->places.at[key] = fold->calls.count - 1;
    if (is_first)
        fold->firsts.at[key] = fold->last_first = fold->calls.count - 1;
    return is_first;
}

bool fold_enter(struct fold *fold, uint32_t key)
{
    uint32_t place = key < fold->places.count ? fold->places.at[key] : NO_INDEX;
    if (place < fold->last_first || !is_at(fold, key, place))
        return append(fold, key);
    fold->calls.count = place + 1;
    return false;
}

bool fold_enter_inlined(struct fold *fold, uint32_t key)
{
    return append(fold, key);
}

void fold_free(struct fold *fold)
{
    free(fold->calls.at);
    free(fold->places.at);
    free(fold->firsts.at);
}
