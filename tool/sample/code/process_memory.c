#include "sample/code/process_memory.h"

#include <errno.h>
#include <sys/uio.h>

size_t process_memory_read(const struct process_memory *memory, uint64_t address, void *bytes,
                           size_t size)
{
    struct iovec here = {bytes, size};
    struct iovec there = {(void *)(uintptr_t)address, size};
    /* Either the thread or the process's first thread may have ended before the other. */
    ssize_t got = process_vm_readv((pid_t)memory->tid, &here, 1, &there, 1, 0);
    if (got < 0 && errno == ESRCH && memory->tid != memory->pid)
        got = process_vm_readv((pid_t)memory->pid, &here, 1, &there, 1, 0);
    return got > 0 ? (size_t)got : 0;
}

bool process_memory_constant(struct process_memory *memory, uint64_t address, uint64_t *value)
{
    struct known_word *known = &memory->known[hash_with(0, address) >> (64 - KNOWN_WORD_BITS)];
    if (known->address == address && known->pid == memory->pid)
        *value = known->value;
    else if (process_memory_read(memory, address, value, sizeof *value) == sizeof *value)
        *known = (struct known_word){address, *value, memory->pid};
    else
        return false;
    return true;
}
