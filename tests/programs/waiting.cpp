// Programs that wait. Each prints, as lines of "name nanoseconds", what it timed itself.
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <shared_mutex>
#include <string>
#include <thread>
#include <vector>

#include <poll.h>
#include <pthread.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

// The statement after a call keeps it from becoming a jump, which would hide the caller.
#define NAMED extern "C" __attribute__((noinline))
#define KEEP_FRAME() asm volatile("")

using std::chrono::microseconds;
using std::chrono::milliseconds;

pthread_mutex_t table_lock = PTHREAD_MUTEX_INITIALIZER;
std::mutex first_lock, second_lock;
std::shared_mutex shared_lock;

namespace
{

long now_ns()
{
    return std::chrono::steady_clock::now().time_since_epoch().count();
}

template <class Action> inline __attribute__((always_inline)) long timed(Action action)
{
    long began = now_ns();
    action();
    return now_ns() - began;
}

void tell(const char *name, long ns)
{
    std::printf("%s %ld\n", name, ns);
}

void spin(microseconds length)
{
    for (long end = now_ns() + length.count() * 1000; now_ns() < end;)
        for (int i = 0; i < 2000; i++)
            KEEP_FRAME();
}

std::mutex queue_lock;
std::condition_variable queue_changed;
bool is_over;

void end_the_idle()
{
    std::lock_guard<std::mutex> guard(queue_lock);
    is_over = true;
    queue_changed.notify_all();
}

} // namespace

NAMED void await_work()
{
    std::unique_lock<std::mutex> guard(queue_lock);
    queue_changed.wait(guard, [] { return is_over; });
}

NAMED long nap(milliseconds length)
{
    return timed([&] { std::this_thread::sleep_for(length); });
}

NAMED long read_pipe(int descriptor)
{
    char byte;
    return timed([&] { (void)!read(descriptor, &byte, 1); });
}

NAMED long read_socket(int descriptor)
{
    char byte;
    return timed([&] { recv(descriptor, &byte, 1, 0); });
}

NAMED long reap(pid_t child)
{
    return timed([&] { waitpid(child, nullptr, 0); });
}

NAMED long await_end()
{
    return timed(await_work);
}

static void wait_in_each_way(milliseconds unit)
{
    int pipe_ends[2];
    int socket_ends[2];
    if (pipe(pipe_ends) != 0 || socketpair(AF_UNIX, SOCK_STREAM, 0, socket_ends) != 0)
        std::abort();
    pid_t child = fork();
    if (child == 0) {
        std::this_thread::sleep_for(3 * unit);
        (void)!write(pipe_ends[1], "", 1);
        std::this_thread::sleep_for(3 * unit);
        (void)!write(socket_ends[1], "", 1);
        std::this_thread::sleep_for(2 * unit);
        _exit(0);
    }
    tell("nap", nap(unit));
    tell("read_pipe", read_pipe(pipe_ends[0]));
    tell("read_socket", read_socket(socket_ends[0]));
    tell("reap", reap(child));
    std::thread waker([&] {
        std::this_thread::sleep_for(2 * unit);
        end_the_idle();
    });
    tell("await_end", await_end());
    waker.join();
}

// Holders note here who they are, so that a waiter's time can be shared out among them.
static std::atomic<long> waiting_since{0}, held_by_sleeper{0}, held_by_spinner{0};

static void release_table(std::atomic<long> &holder, long taken_ns)
{
    long since = waiting_since;
    if (since != 0)
        holder += now_ns() - std::max(since, taken_ns);
    pthread_mutex_unlock(&table_lock);
}

NAMED void hold_asleep(microseconds length)
{
    pthread_mutex_lock(&table_lock);
    long taken_ns = now_ns();
    std::this_thread::sleep_for(length);
    release_table(held_by_sleeper, taken_ns);
    KEEP_FRAME();
}

NAMED void hold_busy(microseconds length)
{
    pthread_mutex_lock(&table_lock);
    long taken_ns = now_ns();
    spin(length);
    release_table(held_by_spinner, taken_ns);
    KEEP_FRAME();
}

NAMED void work_outside(microseconds length)
{
    spin(length);
    KEEP_FRAME();
}

NAMED long look_up()
{
    waiting_since = now_ns();
    long ns = timed([] { pthread_mutex_lock(&table_lock); });
    waiting_since = 0;
    pthread_mutex_unlock(&table_lock);
    return ns;
}

static void contend(milliseconds length, microseconds hold)
{
    std::atomic<bool> goes_on{true};
    std::vector<std::thread> idle;
    long waited_ns = 0;
    idle.reserve(8);
    for (int i = 0; i < 8; i++)
        idle.emplace_back(await_work);
    std::thread waiter([&] {
        for (; goes_on; std::this_thread::sleep_for(hold / 10))
            waited_ns += look_up();
    });
    for (long end = now_ns() + length.count() * 1000000; now_ns() < end;) {
        hold_asleep(hold);
        work_outside(hold / 2);
        hold_busy(3 * hold);
        work_outside(hold / 2);
    }
    goes_on = false;
    waiter.join();
    end_the_idle();
    for (auto &thread : idle)
        thread.join();
    tell("look_up", waited_ns);
    tell("hold_asleep", held_by_sleeper);
    tell("hold_busy", held_by_spinner);
}

NAMED long read_shared()
{
    return timed([] { std::shared_lock<std::shared_mutex> guard(shared_lock); });
}

NAMED long take_unnamed(std::mutex &lock)
{
    return timed([&] { std::lock_guard<std::mutex> guard(lock); });
}

static void keep_others_out(milliseconds length)
{
    std::mutex unnamed;
    shared_lock.lock();
    unnamed.lock();
    std::thread reader([] { tell("read_shared", read_shared()); });
    std::thread taker([&] { tell("take_unnamed", take_unnamed(unnamed)); });
    nap(length);
    unnamed.unlock();
    shared_lock.unlock();
    reader.join();
    taker.join();
}

static pthread_barrier_t both_hold_one;

NAMED void take_both(std::mutex &one, std::mutex &other)
{
    std::lock_guard<std::mutex> outer(one);
    pthread_barrier_wait(&both_hold_one);
    std::lock_guard<std::mutex> inner(other);
}

static void deadlock()
{
    pthread_barrier_init(&both_hold_one, nullptr, 3);
    std::thread forward([] { take_both(first_lock, second_lock); });
    std::thread backward([] { take_both(second_lock, first_lock); });
    pthread_setname_np(forward.native_handle(), "forward");
    pthread_setname_np(backward.native_handle(), "backward");
    pthread_barrier_wait(&both_hold_one);
    tell("ready", 0);
    std::fflush(stdout);
    forward.join();
    backward.join();
}

static void work_among_idle(int threads, long steps)
{
    std::vector<std::thread> idle;
    idle.reserve(threads);
    for (int i = 0; i < threads; i++)
        idle.emplace_back(await_work);
    nap(milliseconds(500));
    tell("ready", 0);
    std::fflush(stdout);
    tell("work", timed([&] {
             for (volatile long i = 0; i < steps; i = i + 1) {
             }
         }));
    std::fflush(stdout);
    end_the_idle();
    for (auto &thread : idle)
        thread.join();
}

int main(int count, char **words)
{
    std::string scenario = count > 2 ? words[1] : "";
    long number = count > 2 ? std::strtol(words[2], nullptr, 10) : 0;
    long other = count > 3 ? std::strtol(words[3], nullptr, 10) : 0;
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
    if (scenario == "each-way")
        wait_in_each_way(milliseconds(number));
    else if (scenario == "contend")
        contend(milliseconds(number), microseconds(other));
    else if (scenario == "keep-out")
        keep_others_out(milliseconds(number));
    else if (scenario == "deadlock")
        deadlock();
    else if (scenario == "idle")
        work_among_idle(static_cast<int>(number), other);
    else if (scenario == "hidden" && prctl(PR_SET_DUMPABLE, 0) == 0)
        nap(milliseconds(number));
    else
        return 2;
    return 0;
}
