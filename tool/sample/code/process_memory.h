/* Reads a process that goes on running. It may have ended, or the system may forbid it. */
#ifndef LAPSE_CODE_PROCESS_MEMORY_H
#define LAPSE_CODE_PROCESS_MEMORY_H

#include "os/compiler.h"

enum { KNOWN_WORD_BITS = 10 };

struct process_memory {
    uint32_t pid, tid;
    struct known_word {
        uint64_t address, value;
        uint32_t pid;
    } known[1 << KNOWN_WORD_BITS];
};

/* Returns how many bytes could be read. */
size_t process_memory_read(const struct process_memory *memory, uint64_t address, void *bytes,
                           size_t size);
/* For a word that never changes, and so need not be read each time. */
bool process_memory_constant(struct process_memory *memory, uint64_t address, uint64_t *value);

/* Its high bits are the best mixed. */
static inline uint64_t hash_with(uint64_t hash, uint64_t word)
{
    return ((hash << 29 | hash >> 35) ^ word) * UINT64_C(0x9e3779b97f4a7c15);
}

#endif
