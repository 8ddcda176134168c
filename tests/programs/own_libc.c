/* A program with zones in its own versions of functions that the library calls too. */
#include <lapse.h>

#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

__attribute__((noinline)) int clock_gettime(clockid_t clock, struct timespec *time)
{
    LAPSE_ZONE("own clock");
    return (int)syscall(SYS_clock_gettime, clock, time);
}

__attribute__((noinline)) void *mmap(void *at, size_t size, int access, int flags, int descriptor,
                                     off_t offset)
{
    LAPSE_ZONE("own mmap");
    return (void *)syscall(SYS_mmap, at, size, access, flags, descriptor, offset);
}

int main(void)
{
    struct timespec time;
    LAPSE_ZONE("outer");
    for (int i = 0; i < 1000; i++) {
        clock_gettime(CLOCK_MONOTONIC, &time);
        munmap(mmap(NULL, 1, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 1);
    }
    return 0;
}
