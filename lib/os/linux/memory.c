/* Linux: private, named and shared memory. */
#include "os/os.h"
#include "os/sanitizer.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static void *map_memory(void *at, size_t size, int flags, int descriptor)
{
    hide_from_sanitizer(true);
    void *memory =
        mmap(at, size, PROT_READ | PROT_WRITE, flags | (at ? MAP_FIXED : 0), descriptor, 0);
    hide_from_sanitizer(false);
    return memory == MAP_FAILED ? NULL : memory;
}

void *os_private_memory(size_t size)
{
    return map_memory(NULL, size, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1);
}

void os_release_memory(void *memory, size_t size)
{
    munmap(memory, size);
}

void os_wipe_on_fork(void *memory, size_t size)
{
    madvise(memory, size, MADV_WIPEONFORK);
}

void os_disown_memory(void *memory, size_t size)
{
    map_memory(memory, size, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1);
}

static size_t page_size(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

/* Named memory follows a page that maps an empty memfd, whose name /proc/self/maps shows. */
void *os_create_named_memory(const char *name, size_t size)
{
    char *label = os_private_memory(page_size() + size);
    if (!label)
        return NULL;
    int descriptor = memfd_create(name, MFD_CLOEXEC);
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

void *os_find_named_memory(const char *name)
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
        }
    }
    close(descriptor);
    return found;
}

bool os_back_memory(void *memory, size_t size)
{
    enum { SMALLEST_PAGE = 4096 };
    char *end = (char *)memory + size;
    for (char *byte = memory; byte < end; byte += SMALLEST_PAGE - (uintptr_t)byte % SMALLEST_PAGE) {
        /* When the kernel makes the first write, a page that cannot be had is only an error. */
        if (syscall(SYS_getrandom, byte, 1, GRND_NONBLOCK) < 0 && errno == EFAULT)
            return false;
        *byte = 0;
    }
    return true;
}

static struct flock whole_file_lock(void)
{
    return (struct flock){.l_type = F_WRLCK, .l_whence = SEEK_SET};
}

static int open_shared_file(const char *path)
{
    if (!path)
        return memfd_create(OS_SHARED_NAME, MFD_CLOEXEC);
    int descriptor = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    /* On btrfs, rewriting a page would need new room on the disk each time. */
    long flags = 0;
    if (descriptor >= 0 && ioctl(descriptor, FS_IOC_GETFLAGS, &flags) == 0) {
        flags |= FS_NOCOW_FL;
        ioctl(descriptor, FS_IOC_SETFLAGS, &flags);
    }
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
    struct flock lock = whole_file_lock();
    fcntl(descriptor, F_OFD_SETLK, &lock);
    char *memory = NULL;
    if (ftruncate(descriptor, (off_t)usable) == 0 && pwrite(descriptor, "", 1, 0) == 1)
        memory = map_memory(shared->memory, size, MAP_SHARED, descriptor);
    int error = memory ? 0 : errno;
    if (memory) {
        shared->memory = memory;
        shared->size = size;
        /* A core dump would otherwise give every untouched page real memory. */
        madvise(memory, size, MADV_DONTDUMP);
    }
    if (memory && !path)
        keep_descriptor(shared, descriptor);
    if (!memory && path)
        unlink(path);
    close(descriptor);
    return error;
}

bool os_shared_is_in_use(int descriptor)
{
    struct flock lock = whole_file_lock();
    return fcntl(descriptor, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

void *os_map_existing(const char *path, size_t size)
{
    struct stat file;
    void *memory = NULL;
    int descriptor = open(path, O_RDWR | O_CLOEXEC | O_NOFOLLOW);
    if (descriptor < 0)
        return NULL;
    if (fstat(descriptor, &file) == 0 && S_ISREG(file.st_mode) && (size_t)file.st_size >= size)
        memory = map_memory(NULL, size, MAP_SHARED, descriptor);
    close(descriptor);
    return memory;
}

uint64_t os_file_size_limit(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY)
        return UINT64_MAX;
    return limit.rlim_cur;
}
