/*
 * The little of libc that the counter uses. It runs before libc is set up and in the middle of any
 * function, libc's may be counted, and sanitizers replace them. System calls return a negative
 * errno value, and leave errno alone.
 */
#include "agent/system.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

void *memcpy(void *to, const void *from, size_t size)
{
    void *next = to;
    __asm__ volatile("rep movsb" : "+D"(next), "+S"(from), "+c"(size) : : "memory");
    return to;
}

void *memset(void *to, int byte, size_t size)
{
    void *next = to;
    __asm__ volatile("rep stosb" : "+D"(next), "+c"(size) : "a"(byte) : "memory");
    return to;
}

int memcmp(const void *left, const void *right, size_t size)
{
    const unsigned char *a = left;
    const unsigned char *b = right;
    for (size_t i = 0; i < size; i++)
        if (a[i] != b[i])
            return a[i] - b[i];
    return 0;
}

void *memmem(const void *within, size_t size, const void *sought, size_t sought_size)
{
    for (size_t i = 0; i + sought_size <= size; i++)
        if (memcmp((const char *)within + i, sought, sought_size) == 0)
            return (char *)within + i;
    return NULL;
}

size_t strlen(const char *text)
{
    size_t length = 0;
    while (text[length])
        length++;
    return length;
}

int strncmp(const char *left, const char *right, size_t size)
{
    return memcmp(left, right, smaller_of(size, strlen(right) + 1));
}

char *stpcpy(char *to, const char *from)
{
    return (char *)memcpy(to, from, strlen(from) + 1) + strlen(from);
}

static size_t span(const char *text, const char *set, bool is_in_set)
{
    size_t length = 0;
    while (text[length] && (memmem(set, strlen(set), text + length, 1) != NULL) == is_in_set)
        length++;
    return length;
}

size_t strspn(const char *text, const char *set)
{
    return span(text, set, true);
}

size_t strcspn(const char *text, const char *set)
{
    return span(text, set, false);
}

int open(const char *path, int flags, ...)
{
    return (int)SYSTEM_CALL(SYS_openat, AT_FDCWD, path, flags);
}

/* The type, the name, the parameters, and then the arguments of the system call. */
#define CALLS_KERNEL(type, name, parameters, ...)                                                  \
    type name parameters                                                                           \
    {                                                                                              \
        return (type)SYSTEM_CALL(__VA_ARGS__);                                                     \
    }

CALLS_KERNEL(int, close, (int file), SYS_close, file)
CALLS_KERNEL(ssize_t, read, (int file, void *to, size_t size), SYS_read, file, to, size)
CALLS_KERNEL(ssize_t, pread, (int file, void *to, size_t size, off_t at), SYS_pread64, file, to,
             size, at)
CALLS_KERNEL(int, stat, (const char *path, struct stat *facts), SYS_newfstatat, AT_FDCWD, path,
             facts)
CALLS_KERNEL(int, access, (const char *path, int mode), SYS_access, path, mode)
CALLS_KERNEL(ssize_t, getxattr, (const char *path, const char *name, void *to, size_t size),
             SYS_getxattr, path, name, to, size)
CALLS_KERNEL(uid_t, getuid, (void), SYS_getuid)
CALLS_KERNEL(uid_t, geteuid, (void), SYS_geteuid)
CALLS_KERNEL(gid_t, getgid, (void), SYS_getgid)
CALLS_KERNEL(gid_t, getegid, (void), SYS_getegid)
