/* Linux: named and shared memory. */
#include "os/posix/posix.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* musl comes without the kernel's headers. */
#if __has_include(<linux/fs.h>)
#include <linux/fs.h>
#endif

void os_wipe_on_fork(void *memory, size_t size)
{
    madvise(memory, size, MADV_WIPEONFORK);
}

static size_t page_size(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

/* Android's libc has had a wrapper only since API level 30. */
static int create_memfd(const char *name)
{
    /* Linux 6.3 can be set to refuse one that might be run. Older kernels refuse the flag. */
    enum { CLOSE_ON_EXEC = 1, NEVER_EXECUTABLE = 8 };
    long descriptor = syscall(SYS_memfd_create, name, CLOSE_ON_EXEC | NEVER_EXECUTABLE);
    if (descriptor < 0 && errno == EINVAL)
        descriptor = syscall(SYS_memfd_create, name, CLOSE_ON_EXEC);
    return (int)descriptor;
}

/* Named memory follows a page that maps an empty memfd, whose name /proc/self/maps shows. */
void *os_create_named_memory(const char *name, size_t size)
{
    char *label = os_private_memory(page_size() + size);
    if (!label)
        return NULL;
    int descriptor = create_memfd(name);
    if (descriptor >= 0) {
        (void)mmap(label, page_size(), PROT_NONE, MAP_PRIVATE | MAP_FIXED, descriptor, 0);
        close(descriptor);
    }
    return label + page_size();
}

void os_release_named_memory(void *memory, size_t size)
{
    munmap((char *)memory - page_size(), page_size() + size);
}

void *os_find_named_memory(const char *name, const void *other_than)
{
    char wanted[80];
    char block[1024];
    char line[256];
    size_t line_length = 0;
    void *found = NULL;
    snprintf(wanted, sizeof wanted, " /memfd:%s (deleted)", name);
    int descriptor = open("/proc/self/maps", O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return NULL;
    for (ssize_t length; !found && (length = read(descriptor, block, sizeof block)) > 0;) {
        for (ssize_t i = 0; i < length && !found; i++) {
            if (block[i] != '\n') {
                if (line_length < sizeof line - 1)
                    line[line_length++] = block[i];
                continue;
            }
            line[line_length] = '\0';
            line_length = 0;
            if (strstr(line, wanted))
                found = (void *)((uintptr_t)strtoull(line, NULL, 16) + page_size());
            found = found == other_than ? NULL : found;
        }
    }
    close(descriptor);
    return found;
}

/* A lock on an open file has 64-bit offsets, which struct flock lacks in older 32-bit NDKs. */
#ifdef __ANDROID__
typedef struct flock64 file_lock;
#else
typedef struct flock file_lock;
#endif

static file_lock whole_file_lock(void)
{
    return (file_lock){.l_type = F_WRLCK, .l_whence = SEEK_SET};
}

static int open_shared_file(const char *path)
{
    if (!path)
        return create_memfd(OS_SHARED_NAME);
    int descriptor = posix_create_file(path);
#ifdef FS_NOCOW_FL
    /* On btrfs, rewriting a page would need new room on the disk each time. */
    int flags = 0;
    if (descriptor >= 0 && ioctl(descriptor, FS_IOC_GETFLAGS, &flags) == 0) {
        flags |= FS_NOCOW_FL;
        ioctl(descriptor, FS_IOC_SETFLAGS, &flags);
    }
#endif
    return descriptor;
}

/* Only a forked child comes here, and the host may have reused the number for a file of its own. */
static void drop_kept_descriptor(struct os_shared *shared)
{
    struct stat file;
    if (shared->descriptor > 0 && fstat(shared->descriptor, &file) == 0 &&
        file.st_dev == shared->device && file.st_ino == shared->inode)
        close(shared->descriptor);
    shared->descriptor = 0;
}

static void keep_descriptor(struct os_shared *shared, int descriptor)
{
    /* Above the numbers that programs expect their next open or dup to return. */
    enum { OUT_OF_THE_WAY = 100 };
    struct stat file;
    int kept = fcntl(descriptor, F_DUPFD_CLOEXEC, OUT_OF_THE_WAY);
    if (kept < 0)
        kept = fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    if (kept < 0 || fstat(kept, &file) != 0)
        return;
    fchmod(kept, 0600);
    shared->descriptor = kept;
    shared->device = file.st_dev;
    shared->inode = file.st_ino;
}

int os_create_shared(struct os_shared *shared, const char *path, size_t size, size_t usable)
{
    drop_kept_descriptor(shared);
    int descriptor = open_shared_file(path);
    if (descriptor < 0)
        return errno;
    /* This lock belongs to the open file, which the mapping keeps open until exit or exec. */
    file_lock lock = whole_file_lock();
    fcntl(descriptor, F_OFD_SETLK, &lock);
    int error = posix_map_shared(shared, descriptor, size, usable);
    /* A core dump would otherwise give every untouched page real memory. */
    if (error == 0)
        madvise(shared->memory, size, MADV_DONTDUMP);
    if (error == 0 && !path)
        keep_descriptor(shared, descriptor);
    if (error != 0 && path)
        unlink(path);
    close(descriptor);
    return error;
}

bool os_shared_is_in_use(int descriptor)
{
    file_lock lock = whole_file_lock();
    return fcntl(descriptor, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}
