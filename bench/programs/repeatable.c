/*
 * A library that gives a program the same addresses and the same time in every run. Duktape seeds
 * its hashes and its sort with them. It serves one thread, and never reuses memory.
 */
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>

enum { HEADER_SIZE = 16 };

static char *next_block;

static char *take(size_t size)
{
    if (!next_block)
        next_block = mmap((void *)0x200000000, (size_t)1 << 32, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE, -1, 0);
    if (next_block == MAP_FAILED)
        abort();
    char *block = next_block + HEADER_SIZE;
    memcpy(next_block, &size, sizeof size);
    next_block = block + (size + HEADER_SIZE - 1) / HEADER_SIZE * HEADER_SIZE;
    return block;
}

void *malloc(size_t size)
{
    return take(size);
}

void *calloc(size_t count, size_t size)
{
    return take(count * size);
}

void *realloc(void *old, size_t size)
{
    char *block = take(size);
    if (old) {
        size_t old_size;
        memcpy(&old_size, (char *)old - HEADER_SIZE, sizeof old_size);
        memcpy(block, old, old_size < size ? old_size : size);
    }
    return block;
}

void free(void *block)
{
    (void)block;
}

int gettimeofday(struct timeval *restrict now, void *restrict zone)
{
    (void)zone;
    *now = (struct timeval){0};
    return 0;
}
