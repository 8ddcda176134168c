// A plugin with a `new` of its own.
#include <cstdlib>

static int news;

__attribute__((noinline)) void *operator new(size_t size)
{
    news++;
    return std::malloc(size);
}

__attribute__((noinline)) void operator delete(void *block) noexcept
{
    std::free(block);
}

extern "C" int run()
{
    void *volatile block = operator new(8);
    operator delete(block);
    return news;
}
