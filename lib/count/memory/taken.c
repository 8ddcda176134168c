#include "count/memory/taken.h"

/* A bucket that was once too full answers yes from then on. */
enum { PLACES = 8, HAS_OVERFLOWED = 0x80 };

uint8_t taken_counts[TAKEN_BUCKETS];
static uintptr_t buckets[TAKEN_BUCKETS][PLACES];

void taken_add(uintptr_t key)
{
    size_t bucket = taken_bucket(key);
    for (size_t i = 0; i < PLACES; i++) {
        uintptr_t found = 0;
        if (compare_and_swap(&buckets[bucket][i], &found, key)) {
            fetch_and_add(&taken_counts[bucket], 1);
            return;
        }
    }
    __atomic_fetch_or(&taken_counts[bucket], HAS_OVERFLOWED, __ATOMIC_RELAXED);
}

bool taken_remove(uintptr_t key)
{
    size_t bucket = taken_bucket(key);
    for (size_t i = 0; i < PLACES; i++) {
        uintptr_t found = key;
        if (load_relaxed(&buckets[bucket][i]) == key &&
            compare_and_swap(&buckets[bucket][i], &found, 0)) {
            fetch_and_add(&taken_counts[bucket], UINT8_MAX);
            return true;
        }
    }
    return load_relaxed(&taken_counts[bucket]) & HAS_OVERFLOWED;
}
