// Programs whose allocations are known. Each function's are told beside it.
#include <lapse.h>

#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <new>
#include <string>
#include <thread>
#include <vector>

#include <dlfcn.h>
#include <grp.h>
#include <malloc.h>
#include <pwd.h>
#include <signal.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#define NAMED extern "C" __attribute__((noinline))

// Keeps the compiler from removing an allocation, or making its call a jump.
template <class Type> static inline __attribute__((always_inline)) Type *used(Type *block)
{
    asm volatile("" : : "r"(block) : "memory");
    return block;
}

// 10 blocks and 15,520 bytes, all freed.
NAMED void use_malloc_family()
{
    void *aligned = nullptr;
    std::free(used(std::malloc(100)));
    std::free(used(std::calloc(10, 20)));
    std::free(used(std::realloc(used(std::realloc(used<void>(nullptr), 300)), 400)));
    std::free(used(reallocarray(nullptr, 50, 10)));
    std::free(used(memalign(64, 640)));
    std::free(used(std::aligned_alloc(128, 1280)));
    if (posix_memalign(&aligned, 32, 3200) == 0)
        std::free(used(aligned));
    std::free(used(valloc(8900)));
    std::free(used(std::malloc(0)));
    used<void>(nullptr);
}

struct alignas(64) Wide {
    char bytes[128];
};

// 5 blocks and 1,492 bytes, all freed.
NAMED void use_new()
{
    delete used(new long);
    delete[] used(new char[1000]);
    delete[] used(new (std::nothrow) char[100]);
    delete used(new Wide);
    delete[] used(new Wide[2]);
    used<void>(nullptr);
}

// 1 block of 700 bytes, which leaks. Nothing else succeeds.
NAMED void ask_too_much()
{
    volatile size_t too_much = size_t{1} << 60;
    void *kept = used(std::malloc(700));
    if (used(std::malloc(too_much)) || used(std::realloc(kept, too_much)))
        std::abort();
}

NAMED void leak(size_t size)
{
    used(std::malloc(size));
}

NAMED void *hold(size_t size)
{
    return used(std::malloc(size));
}

NAMED void churn(long count, size_t size)
{
    for (long i = 0; i < count; i++)
        std::free(used(std::malloc(size)));
}

NAMED void small_and_frequent()
{
    std::free(used(std::malloc(8)));
    used<void>(nullptr);
}

NAMED void large_and_rare()
{
    std::free(used(std::malloc(40000)));
    used<void>(nullptr);
}

NAMED void descend(int depth)
{
    char frame[200];
    used(frame);
    depth > 0 ? descend(depth - 1) : churn(1, 10);
    used(frame);
}

static void use_each_kind()
{
    use_malloc_family();
    use_new();
    ask_too_much();
    std::free(hold(1000000));
    leak(5000);
    std::puts("done");
}

// Of the bytes, a tenth are large; of the count, a tenth are small.
static void mix(long rounds)
{
    for (long i = 0; i < rounds; i++) {
        churn(8999, 40);
        large_and_rare();
        for (int small = 0; small < 1000; small++)
            small_and_frequent();
        if (i == rounds - 1)
            leak(600000);
    }
}

static void use_threads_and_children(long count)
{
    std::vector<void *> blocks(4);
    std::vector<std::thread> threads;
    threads.reserve(blocks.size());
    for (auto &block : blocks)
        threads.emplace_back([&block, count] {
            churn(count, 24);
            block = hold(2000);
        });
    for (auto &thread : threads)
        thread.join();
    if (fork() == 0) {
        std::free(blocks[0]);
        churn(count, 24);
        leak(300);
        _exit(0);
    }
    wait(nullptr);
    for (void *block : blocks)
        std::free(block);
}

static void fork_briefly(long count)
{
    for (long i = 0; i < count; i++) {
        if (fork() == 0) {
            leak(1000);
            _exit(0);
        }
        wait(nullptr);
    }
}

// Each of the two comes to lie where the other was. Both are built from this file.
static void take_turns(long count, char **paths)
{
    for (long i = 0; i < count; i++) {
        void *plugin = dlopen(paths[i % 2], RTLD_NOW);
        void *function = dlsym(plugin, i % 2 ? "drip" : "leak");
        reinterpret_cast<void (*)(size_t)>(function)(i % 2 ? 3000 : 1000);
        dlclose(plugin);
        usleep(200);
    }
}

static void on_fiber()
{
    churn(1000, 10);
    used<void>(nullptr);
}

static void use_odd_stacks()
{
    static char stack[64 << 10];
    ucontext_t home;
    ucontext_t fiber;
    getcontext(&fiber);
    fiber.uc_stack = {stack, 0, sizeof stack};
    fiber.uc_link = &home;
    makecontext(&fiber, on_fiber, 0);
    swapcontext(&home, &fiber);
    for (int i = 0; i < 300; i++)
        descend(i * 3);
}

NAMED void take_from_pool(char *arena)
{
    LAPSE_ZONE("marked");
    for (size_t i = 0; i < 10; i++)
        LAPSE_ALLOCATED("particles", arena + i * 64, 64);
    for (size_t i = 0; i < 7; i++)
        LAPSE_FREED("particles", arena + i * 64);
}

NAMED size_t parse_request(int number)
{
    std::vector<std::string> words;
    words.reserve(200);
    for (int i = 0; i < 200; i++)
        words.push_back(std::string(40, 'a') + std::to_string(number));
    return used(&words)->size();
}

NAMED void remember_session()
{
    used(new char[4096]);
}

std::mutex store_lock;

NAMED void write_to_store()
{
    std::lock_guard<std::mutex> guard(store_lock);
    usleep(500);
}

static void serve(int requests)
{
    std::vector<std::thread> workers(4);
    for (auto &worker : workers)
        worker = std::thread([requests] {
            for (int i = 0; i < requests; i++) {
                parse_request(i);
                remember_session();
                write_to_store();
            }
        });
    for (auto &worker : workers)
        worker.join();
}

int main(int count, char **words)
{
    const char *scenario = count > 1 ? words[1] : "";
    long number = count > 2 ? std::strtol(words[2], nullptr, 10) : 0;
    auto is = [&](const char *name) { return std::strcmp(scenario, name) == 0; };
    if (is("each-kind")) {
        use_each_kind();
    } else if (is("mix")) {
        mix(number);
    } else if (is("threads")) {
        use_threads_and_children(number);
    } else if (is("stacks")) {
        use_odd_stacks();
    } else if (is("pool")) {
        take_from_pool(static_cast<char *>(hold(640)));
    } else if (is("serve")) {
        serve(static_cast<int>(number));
    } else if (is("forks")) {
        fork_briefly(number);
    } else if (is("plugins")) {
        take_turns(number, words + 3);
    } else if (is("killed-busy")) {
        for (int i = 0; i < 6; i++)
            std::thread(churn, LONG_MAX, 16).detach();
        leak(800000);
        usleep(30000);
        raise(SIGKILL);
    } else if (is("libc")) {
        used(getpwuid(0));
        used(getgrgid(0));
        used(dlsym(RTLD_DEFAULT, "missing"));
        used(dlerror());
        used(std::strerror(9999));
        used(strdup(scenario));
    } else if (is("killed")) {
        churn(number, 16);
        leak(800000);
        raise(SIGKILL);
    } else if (is("exec")) {
        hold(3000000);
        execle(words[0], words[0], "each-kind", nullptr, nullptr);
    } else if (is("pause")) {
        std::puts("ready");
        std::fflush(stdout);
        std::getchar();
        churn(number, 16);
        std::thread(churn, number, 16).join();
        std::puts("done");
    } else {
        return 2;
    }
    return 0;
}
