/* POSIX: private memory and mapped files. */
#include "os/posix/posix.h"
#include "os/sanitizer.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef MAP_NORESERVE
#define PRIVATE_ZEROS (MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE)
#else
#define PRIVATE_ZEROS (MAP_PRIVATE | MAP_ANONYMOUS)
#endif

void *posix_map(void *at, size_t size, int flags, int descriptor)
{
    hide_from_sanitizer(true);
    void *memory =
        mmap(at, size, PROT_READ | PROT_WRITE, flags | (at ? MAP_FIXED : 0), descriptor, 0);
    hide_from_sanitizer(false);
    return memory == MAP_FAILED ? NULL : memory;
}

void *os_private_memory(size_t size)
{
    return posix_map(NULL, size, PRIVATE_ZEROS, -1);
}

void os_release_memory(void *memory, size_t size)
{
    munmap(memory, size);
}

void os_disown_memory(void *memory, size_t size)
{
    posix_map(memory, size, PRIVATE_ZEROS, -1);
}

bool os_back_memory(void *memory, size_t size)
{
    enum { SMALLEST_PAGE = 4096 };
    char *end = (char *)memory + size;
    for (char *byte = memory; byte < end; byte += SMALLEST_PAGE - (uintptr_t)byte % SMALLEST_PAGE) {
        /* When the kernel makes the first write, a page that cannot be had is only an error. */
        if (!posix_fill_random(byte, 1) && errno == EFAULT)
            return false;
        *byte = 0;
    }
    return true;
}

int posix_map_shared(struct os_shared *shared, int descriptor, size_t size, size_t usable)
{
    if (ftruncate(descriptor, (off_t)usable) != 0 || pwrite(descriptor, "", 1, 0) != 1)
        return errno;
    char *memory = posix_map(shared->memory, size, MAP_SHARED, descriptor);
    if (!memory)
        return errno;
    shared->memory = memory;
    shared->size = size;
    return 0;
}

void *os_map_existing(const char *path, size_t size)
{
    struct stat file;
    void *memory = NULL;
    int descriptor = open(path, O_RDWR | O_CLOEXEC | O_NOFOLLOW | O_NOCTTY);
    if (descriptor < 0)
        return NULL;
    /* Another user could shorten theirs, and so kill this process. */
    if (fstat(descriptor, &file) == 0 && S_ISREG(file.st_mode) && file.st_uid == geteuid() &&
        (size_t)file.st_size >= size)
        memory = posix_map(NULL, size, MAP_SHARED, descriptor);
    close(descriptor);
    return memory;
}

/* It takes getrlimit's result, as systems differ in the type of a resource. */
static uint64_t soft_limit(int result, const struct rlimit *limit)
{
    return result != 0 || limit->rlim_cur == RLIM_INFINITY ? UINT64_MAX : (uint64_t)limit->rlim_cur;
}

uint64_t os_file_size_limit(void)
{
    struct rlimit limit;
    return soft_limit(getrlimit(RLIMIT_FSIZE, &limit), &limit);
}

uint64_t os_address_space_limit(void)
{
    struct rlimit limit;
    return soft_limit(getrlimit(RLIMIT_AS, &limit), &limit);
}

uint64_t os_locked_memory_limit(void)
{
    struct rlimit limit;
    return soft_limit(getrlimit(RLIMIT_MEMLOCK, &limit), &limit);
}
