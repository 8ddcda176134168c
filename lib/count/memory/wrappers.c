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
        if (__builtin_expect(!load_relaxed(&original_##name), 0))                                  \
            store_relaxed(&original_##name, originals_find(#name));                                \
        (allocator *)load_relaxed(&original_##name);                                               \
    })

#define WRAP(name)                                                                                 \
    static void *original_##name;                                                                  \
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

/* As LAPSE_ALL_BLOCKS in lapse.h. */
#define ALL_BLOCKS UINTPTR_MAX

/* The lapse library calls these two if they are there. */
WRAPPER void lapse_memory_allocated(const char *pool, const void *block, size_t size);
WRAPPER void lapse_memory_freed(const char *pool, const void *block);

/* A pool's first block lies where the pool itself does, so the name goes into the unused bits. */
static const void *key_in_pool(const char *pool, const void *block)
{
    uint64_t hash = 0;
    for (; pool && *pool; pool++)
        hash = (hash + (uint8_t)*pool) * UINT64_C(0x9e3779b97f4a7c15);
    return block ? (const void *)((uintptr_t)block ^ (hash >> POOL_SHIFT | 0x8000) << POOL_SHIFT)
                 : NULL;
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
    /* Any address will do to name the pool. */
    if ((uintptr_t)block == ALL_BLOCKS)
        recorder_pool_freed((uintptr_t)key_in_pool(pool, (const void *)1));
    else
        recorder_freed(key_in_pool(pool, block));
}

#define WITHDRAW(name) originals_withdraw_if_needless(#name);

/* The original is found first, because libc's symbol no longer leads to it afterwards. */
#define REPLACE(name)                                                                              \
    if (ORIGINAL(name))                                                                            \
        originals_replace_in_libc(#name);

static void replace_in_libc(void)
{
    REPLACE(malloc)
    REPLACE(calloc)
    REPLACE(memalign)
    REPLACE(aligned_alloc)
    REPLACE(posix_memalign)
    REPLACE(valloc)
    REPLACE(pvalloc)
    REPLACE(realloc)
    REPLACE(reallocarray)
    REPLACE(free)
}

void wrappers_start(bool is_wanted, char **environment)
{
    OPTIONAL(WITHDRAW, WITHDRAW, WITHDRAW)
    if (!is_wanted || !writer_connect(_r_debug.r_map))
        return;
    recorder_start(originals_can_be_wrapped(), (uintptr_t)environment);
    if (originals_can_be_wrapped())
        replace_in_libc();
}
