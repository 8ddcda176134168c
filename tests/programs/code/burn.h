/* Uses up a given amount of CPU time, in the function that calls it. */
#include <time.h>

#define APART __attribute__((noinline))
#define INLINED static inline __attribute__((always_inline))

INLINED long used_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

#define FOR_MS(ms) for (long end = used_ms() + (ms); used_ms() < end;)

INLINED void burn(long ms)
{
    FOR_MS(ms)
    {
        for (volatile int i = 0; i < 200000; i++)
            continue;
    }
}
