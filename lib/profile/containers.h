/* A growing array and a map from numbers to indexes, for readers and views. They use malloc. */
#ifndef LAPSE_PROFILE_CONTAINERS_H
#define LAPSE_PROFILE_CONTAINERS_H

#include "os/compiler.h"

#include <stdlib.h>

#define NO_INDEX UINT32_MAX

#define ARRAY_OF(type)                                                                             \
    struct {                                                                                       \
        type *at;                                                                                  \
        uint32_t count, capacity;                                                                  \
    }

/* Adds zeroed items, and evaluates to whether it could. */
#define ARRAY_GROW(array, more)                                                                    \
    array_extend(&(array).at, &(array).count, &(array).capacity, sizeof *(array).at, more)

/* Evaluates to a new zeroed item at the end, or to NULL if there is no memory. */
#define ARRAY_ADD(array) (ARRAY_GROW(array, 1) ? &(array).at[(array).count - 1] : NULL)

/* Evaluates to whether there was memory for it. */
#define ARRAY_APPEND(array, ...)                                                                   \
    (((array).count < (array).capacity ? ++(array).count > 0 : ARRAY_GROW(array, 1)) &&            \
     ((array).at[(array).count - 1] = (__VA_ARGS__), true))

/* Adds zeroed items until there are `wanted`, and evaluates to whether it could. */
#define ARRAY_FILL(array, wanted)                                                                  \
    ((array).count >= (wanted) || ARRAY_GROW(array, (wanted) - (array).count))

/* `slot` is from index_map_slot. If its key is new, the item is added and gets that key. Evaluates
 * to whether `*slot` is now an index. */
#define ARRAY_APPEND_IF_NEW(array, slot, ...)                                                      \
    ((slot) && (*(slot) != NO_INDEX ||                                                             \
                (ARRAY_APPEND(array, __VA_ARGS__) && (*(slot) = (array).count - 1, true))))

#define ARRAY_SORT(array, order)                                                                   \
    ((array).count > 0 ? qsort((array).at, (array).count, sizeof *(array).at, order) : (void)0)

#define ARRAY_REVERSE(array, type)                                                                 \
    for (uint32_t low = 0; low < (array).count / 2; low++) {                                       \
        type swapped = (array).at[low];                                                            \
        (array).at[low] = (array).at[(array).count - 1 - low];                                     \
        (array).at[(array).count - 1 - low] = swapped;                                             \
    }

INTERNAL bool array_extend(void *items, uint32_t *count, uint32_t *capacity, size_t item_size,
                           uint32_t more);

struct index_map {
    struct index_slot *slots;
    uint32_t count, size;
};

/* Returns NO_INDEX for an unknown key. */
INTERNAL uint32_t index_map_get(const struct index_map *map, uint64_t key);
/* Returns the key's index, where a new key's is NO_INDEX for the caller to set; NULL without
 * memory. */
INTERNAL uint32_t *index_map_slot(struct index_map *map, uint64_t key);
INTERNAL void index_map_free(struct index_map *map);

#endif
