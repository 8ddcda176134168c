/* Counts each block of a thread, and tells the command of those that fall into the sample. */
#ifndef LAPSE_MEMORY_RECORDER_H
#define LAPSE_MEMORY_RECORDER_H

#include "count/memory/log.h"
#include "count/memory/taken.h"

/*
 * A block's weight grows with its size, from a floor, so that both large and frequent ones are
 * found. The block that uses up a random amount of weight is taken.
 */
struct recorder {
    struct allocation_account *account;
    uint64_t calls; /* so far, by which a wrapper tells that another has counted its block */
    const void *last_block;
    size_t last_size;
    int64_t weight_left;
    uint64_t weight_of_byte, weight_of_call;
    uint32_t image_plus_one; /* for which the rest holds */
    uint64_t random;
    uint64_t told_count, told_bytes;
};

/* Any block of this size has the weight that makes it certain. */
enum { ALWAYS_TAKEN_SIZE = 512 << 10 };

extern __thread struct recorder recorder __attribute__((tls_model("initial-exec")));
/* It holds no thread's number before the start, nor after a fork. */
extern const uint32_t *recorder_image;
extern bool recorder_takes_all;

void recorder_start(bool can_wrap_malloc, uintptr_t first_stack_top);
/* Other code may come to lie there, for which the rules of stack_walk do not hold. */
void recorder_code_unloaded(void);
/* For the functions below. `pool` is NULL for the heap. */
bool recorder_open_account(void);
void recorder_take(const char *pool, uintptr_t address, size_t size, uint64_t weight);
bool recorder_tell_of_end(uintptr_t address);
/* After recorder_freed has returned true for a block that is still there. */
void recorder_freed_in_vain(uintptr_t address);
/* Frees every block of the pool that this address is in. */
void recorder_pool_freed(uintptr_t address);

static inline bool recorder_is_ready(void)
{
    return __builtin_expect(recorder.image_plus_one == load_relaxed(recorder_image) + 1, 1) ||
           recorder_open_account();
}

static inline __attribute__((always_inline)) void recorder_allocated(const char *pool,
                                                                     const void *block, size_t size)
{
    recorder.calls++;
    recorder.last_block = block;
    recorder.last_size = size;
    if (!block || !recorder_is_ready())
        return;
    recorder.account->count++;
    recorder.account->bytes += size;
    uint64_t weight =
        smaller_of(size, ALWAYS_TAKEN_SIZE) * recorder.weight_of_byte + recorder.weight_of_call;
    if (weight >= CERTAIN_WEIGHT || (recorder.weight_left -= (int64_t)weight) < 0)
        recorder_take(pool, (uintptr_t)block, size, weight);
}

/* Call it before the block can be given out again. Returns whether the command was told. */
static inline bool recorder_freed(const void *block)
{
    return (recorder_takes_all || taken_may_hold((uintptr_t)block)) && block &&
           recorder_tell_of_end((uintptr_t)block);
}

#endif
