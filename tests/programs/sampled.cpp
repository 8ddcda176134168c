// For other profilers to sample: it has recursion, an inlined loop, a named thread and a child.
#include <cstdlib>
#include <cstring>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

static volatile unsigned long sink;

[[gnu::always_inline]] static inline void count_up(int rounds)
{
    for (int i = 0; i < rounds; i++)
        sink = sink * sink % 1009 + 2;
}

namespace work
{
[[gnu::noinline]] void spin(int rounds)
{
    count_up(rounds);
}
} // namespace work

extern "C" [[gnu::noinline]] void descend(int depth)
{
    if (depth > 0)
        descend(depth - 1);
    else
        work::spin(10000000);
    sink = 0;
}

extern "C" void *touch_pages(void *)
{
    enum { SIZE = 4 << 20 };
    pthread_setname_np(pthread_self(), "pool 1/2 (a)");
    descend(0);
    return std::memset(std::malloc(SIZE), 1, SIZE);
}

int main(int count, char **)
{
    pthread_t thread;
    pthread_create(&thread, nullptr, touch_pages, nullptr);
    descend(3);
    pthread_join(thread, nullptr);
    if (count > 1 && fork() == 0) {
        descend(1);
        _exit(0);
    }
    wait(nullptr);
}
