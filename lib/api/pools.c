/* Passes on the blocks of a program's own allocators to the library that --memory preloads. */
#include "lapse.h"

#if defined(__linux__) && defined(__x86_64__)

__attribute__((weak, visibility("default"))) void
lapse_memory_allocated(const char *pool, const void *block, size_t size) LAPSE_UNREAD_(2);
__attribute__((weak, visibility("default"))) void lapse_memory_freed(const char *pool,
                                                                     const void *block)
    LAPSE_UNREAD_(2);

#else

static void (*const lapse_memory_allocated)(const char *pool, const void *block,
                                            size_t size) = NULL;
static void (*const lapse_memory_freed)(const char *pool, const void *block) = NULL;

#endif

void lapse_allocated(const char *pool, const void *block, size_t size)
{
    if (lapse_memory_allocated)
        lapse_memory_allocated(pool, block, size);
}

void lapse_freed(const char *pool, const void *block)
{
    if (lapse_memory_freed)
        lapse_memory_freed(pool, block);
}
