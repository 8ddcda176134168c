#include "count/memory/wrappers.h"

#include "agent/system.h"
#include "count/memory/originals.h"
#include "count/memory/recorder.h"
#include "count/memory/writer.h"

#include <string.h>

#pragma weak _r_debug

/* No function here takes more than three words, and one that takes fewer ignores the rest. */
typedef void *allocator(uintptr_t a, uintptr_t b, uintptr_t c);

#define ORIGINAL(name)                                                                             \
    __extension__({                                                                                \
        static void *found;                                                                        \
        if (__builtin_expect(!load_relaxed(&found), 0))                                            \
            store_relaxed(&found, originals_find(#name));                                          \
        (allocator *)load_relaxed(&found);                                                         \
    })

#define WRAP(name)                                                                                 \
    WRAPPER allocator wrap_##name __asm__(#name);                                                  \
    void *wrap_##name(uintptr_t a, uintptr_t b, uintptr_t c)

/* One function may call another that is wrapped, and then the inner one has counted the block. */
#define ALLOCATES(name, block, size)                                                               \
    WRAP(name)                                                                                     \
    {                                                                                              \
        uint64_t calls = recorder.calls;                                                           \
        void *result = ORIGINAL(name)(a, b, c);                                                    \
        if (recorder.calls == calls)                                                               \
            recorder_allocated(NULL, block, size);                                                 \
        return result;                                                                             \
    }

#define FREES(name)                                                                                \
    WRAP(name)                                                                                     \
    {                                                                                              \
        recorder_freed((void *)a);                                                                 \
        return ORIGINAL(name)(a, b, c);                                                            \
    }

/* With a size of 0, no result means that the block was freed. */
#define RESIZES(name, size, is_empty)                                                              \
    WRAP(name)                                                                                     \
    {                                                                                              \
        uint64_t calls = recorder.calls;                                                           \
        bool is_told = recorder_freed((void *)a);                                                  \
        void *result = ORIGINAL(name)(a, b, c);                                                    \
        if (is_told && !result && !(is_empty))                                                     \
            recorder_freed_in_vain(a);                                                             \
        if (recorder.calls == calls)                                                               \
            recorder_allocated(NULL, result, size);                                                \
        return result;                                                                             \
    }

ALLOCATES(malloc, result, a)
ALLOCATES(calloc, result, (a * b))
ALLOCATES(memalign, result, b)
ALLOCATES(aligned_alloc, result, b)
ALLOCATES(posix_memalign, (int)(uintptr_t)result == 0 ? *(void **)a : NULL, c)
ALLOCATES(valloc, result, a)
ALLOCATES(pvalloc, result, a)
RESIZES(realloc, b, b == 0)
RESIZES(reallocarray, (b * c), b == 0 || c == 0)
FREES(free)

WRAP(dlclose)
{
    void *result = ORIGINAL(dlclose)(a, b, c);
    recorder_code_unloaded();
    return result;
}

/* An allocator may have these too. They are `new` and `delete`, for one object and for an array. */
#define OPERATORS(NEW, form)                                                                       \
    NEW(_Zn##form##m)                                                                              \
    NEW(_Zn##form##mRKSt9nothrow_t)                                                                \
    NEW(_Zn##form##mSt11align_val_t)                                                               \
    NEW(_Zn##form##mSt11align_val_tRKSt9nothrow_t)
#define DELETIONS(DELETE, form)                                                                    \
    DELETE(_Zd##form##Pv)                                                                          \
    DELETE(_Zd##form##Pvm)                                                                         \
    DELETE(_Zd##form##PvRKSt9nothrow_t)                                                            \
    DELETE(_Zd##form##PvSt11align_val_t)                                                           \
    DELETE(_Zd##form##PvmSt11align_val_t)                                                          \
    DELETE(_Zd##form##PvSt11align_val_tRKSt9nothrow_t)
#define OPTIONAL(NEW, DELETE, COPY)                                                                \
    OPERATORS(NEW, w)                                                                              \
    OPERATORS(NEW, a)                                                                              \
    DELETIONS(DELETE, l)                                                                           \
    DELETIONS(DELETE, a)                                                                           \
    COPY(strdup)                                                                                   \
    COPY(strndup)

#define IS_NEW(name) ALLOCATES(name, result, a)
#define COPIES_TEXT(name) ALLOCATES(name, result, result ? strlen(result) + 1 : 0)
OPTIONAL(IS_NEW, FREES, COPIES_TEXT)

/* The lapse library calls these two if they are there. */
WRAPPER void lapse_memory_allocated(const char *pool, const void *block, size_t size);
WRAPPER void lapse_memory_freed(const char *pool, const void *block);

/* A pool's first block lies where the pool itself does, so the name goes into the unused bits. */
static const void *key_in_pool(const char *pool, const void *block)
{
    uint64_t hash = 0;
    for (; pool && *pool; pool++)
        hash = (hash + (uint8_t)*pool) * UINT64_C(0x9e3779b97f4a7c15);
    return block ? (const void *)((uintptr_t)block ^ (hash >> 48 | 0x8000) << 48) : NULL;
}

void lapse_memory_allocated(const char *pool, const void *block, size_t size)
{
    /* Without a pool's name, it is often a wrapper of malloc that tells of the block again. */
    if (!pool && block == recorder.last_block && size == recorder.last_size)
        recorder.last_block = NULL;
    else
        recorder_allocated(pool ? pool : "unnamed", key_in_pool(pool, block), size);
}

void lapse_memory_freed(const char *pool, const void *block)
{
    recorder_freed(key_in_pool(pool, block));
}

#define WITHDRAW(name) originals_withdraw_if_needless(#name);

void wrappers_start(bool is_wanted, char **environment)
{
    OPTIONAL(WITHDRAW, WITHDRAW, WITHDRAW)
    if (is_wanted && writer_connect(_r_debug.r_map))
        recorder_start(originals_can_be_wrapped(), (uintptr_t)environment);
}
