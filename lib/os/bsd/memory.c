/* macOS and FreeBSD: named and shared memory. */
#include "os/posix/posix.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

void os_wipe_on_fork(void *memory, size_t size)
{
#ifdef INHERIT_ZERO
    minherit(memory, size, INHERIT_ZERO);
#else
    (void)memory, (void)size;
#endif
}

/* A mapping has no name here, so each copy of the library keeps a profile of its own. */
void *os_find_named_memory(const char *name, const void *other_than)
{
    (void)name, (void)other_than;
    return NULL;
}

void *os_create_named_memory(const char *name, size_t size)
{
    (void)name;
    return os_private_memory(size);
}

void os_release_named_memory(void *memory, size_t size)
{
    os_release_memory(memory, size);
}

int os_create_shared(struct os_shared *shared, const char *path, size_t size, size_t usable)
{
    /* No other process could find memory that has no file. */
    if (!path) {
        char *memory = posix_map(shared->memory, size, MAP_PRIVATE | MAP_ANONYMOUS, -1);
        if (!memory)
            return errno;
        *shared = (struct os_shared){.memory = memory, .size = size};
        return 0;
    }
    int descriptor = posix_create_file(path);
    if (descriptor < 0)
        return errno;
    int error = posix_map_shared(shared, descriptor, size, usable);
    if (error != 0)
        unlink(path);
    close(descriptor);
    return error;
}
