// Loads and unloads a library, while other threads throw.
#include <atomic>
#include <dlfcn.h>
#include <thread>

static std::atomic<bool> is_done;

static void throw_until_done()
{
    while (!is_done) {
        try {
            throw 1;
        } catch (int) {
        }
    }
}

int main(int, char **words)
{
    std::thread threads[4];
    for (auto &thread : threads)
        thread = std::thread(throw_until_done);
    for (int i = 0; i < 3000; i++)
        dlclose(dlopen(words[1], RTLD_NOW));
    is_done = true;
    for (auto &thread : threads)
        thread.join();
}
