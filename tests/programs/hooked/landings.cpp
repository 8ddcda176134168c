/*
 * Ways to leave a function without its own return, on a clock that the scenario moves. After each,
 * the scenario spends 1000 ticks of its own and calls nothing that has hooks.
 */
#include "../scenario.h"

#include <execinfo.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#define HOOKED __attribute__((noinline))
#define UNHOOKED __attribute__((noinline, no_instrument_function))
#define INLINED __attribute__((always_inline))

static volatile uint64_t &ticks = now;

__attribute__((constructor, no_instrument_function)) static void choose_clock()
{
    lapse_use_clock(read_now, 1000000000);
}

UNHOOKED long plain(long a, long b, long c, long d, long e, long f, long on_stack)
{
    ticks += 10;
    if (a < 0)
        throw a;
    return a + b + c + d + e + f + on_stack;
}

static decltype(plain) *volatile plain_pointer = plain;

HOOKED long jump(long a, long b, long c, long d, long e, long f, long on_stack)
{
    ticks += 1;
    return plain(a, b, c, d, e, f, on_stack + 1);
}

HOOKED long jump_by_pointer(long a, long b, long c, long d, long e, long f, long on_stack)
{
    ticks += 1;
    return plain_pointer(a, b, c, d, e, f, on_stack + 1);
}

HOOKED void jump_to_libc()
{
    ticks += 1;
    fflush(stdout);
}

static void tail_calls(char **)
{
    volatile long one = 1;
    for (int i = 0; i < 3; i++) {
        long sum = jump(one, one, one, one, one, one, one);
        ticks += 1000;
        sum += jump_by_pointer(one, one, one, one, one, one, one);
        ticks += 1000;
        jump_to_libc();
        ticks += 1000;
        printf("%ld ", sum);
    }
}

static void throw_through_tail_call(char **)
{
    volatile long one = 1;
    try {
        jump(-one, one, one, one, one, one, one);
    } catch (long) {
        ticks += 1000;
    }
}

UNHOOKED int depth()
{
    void *calls[64];
    return backtrace(calls, 64);
}

HOOKED int jump_to_depth()
{
    return depth();
}

static void trace(char **)
{
    int direct = depth();
    printf("%d", jump_to_depth() - direct);
}

static sigjmp_buf target;
static ucontext_t context, fiber_context;
static void (*volatile way_out)();

HOOKED void leave()
{
    ticks += 1;
    way_out();
    ticks += 1;
}

#define WAY_OUT(statement) way_out = []() UNHOOKED { statement; }

static void by_longjmp(char **)
{
    WAY_OUT(longjmp(target, 1));
    if (!setjmp(target))
        leave();
    ticks += 1000;
}

static void by_setcontext(char **)
{
    WAY_OUT(way_out = nullptr; setcontext(&context));
    getcontext(&context);
    if (way_out)
        leave();
    ticks += 1000;
}

static void by_vfork(char **)
{
    WAY_OUT(_exit(0));
    if (vfork() == 0)
        leave();
    ticks += 1000;
    wait(nullptr);
}

HOOKED void on_signal(int)
{
    siglongjmp(target, 1);
}

static void by_handler(char **)
{
    static char stack[1 << 17];
    stack_t alternate = {stack, 0, sizeof stack};
    struct sigaction action = {};
    action.sa_handler = on_signal;
    action.sa_flags = SA_ONSTACK;
    sigaltstack(&alternate, nullptr);
    sigaction(SIGUSR1, &action, nullptr);
    WAY_OUT(raise(SIGUSR1));
    if (!sigsetjmp(target, 1))
        leave();
    ticks += 1000;
}

static void by_catch(char **)
{
    WAY_OUT(throw 1);
    try {
        leave();
    } catch (int) {
        ticks += 1000;
    }
}

struct SlowToEnd {
    INLINED ~SlowToEnd()
    {
        ticks += 1000;
    }
};

HOOKED void *clean_up(void *)
{
    SlowToEnd object;
    leave();
    return nullptr;
}

static void by_destructor(char **)
{
    WAY_OUT(throw 1);
    try {
        clean_up(nullptr);
    } catch (int) {
    }
}

static void clean_up_in_thread()
{
    pthread_t thread;
    pthread_create(&thread, nullptr, clean_up, nullptr);
    pthread_join(thread, nullptr);
}

static void by_pthread_exit(char **)
{
    WAY_OUT(pthread_exit(nullptr));
    clean_up_in_thread();
}

static void by_cancellation(char **)
{
    WAY_OUT(pthread_cancel(pthread_self()); pthread_testcancel());
    clean_up_in_thread();
}

HOOKED void fiber()
{
    for (;;)
        swapcontext(&fiber_context, &context);
}

/* Its stack lies within the thread's own, so no address gives it away. */
static void switch_stacks(char **arguments)
{
    char stack[1 << 17];
    lapse_fiber *declared = arguments[0] ? lapse_fiber_create("fiber") : nullptr;
    getcontext(&fiber_context);
    fiber_context.uc_stack = {stack, 0, sizeof stack};
    makecontext(&fiber_context, fiber, 0);
    for (int i = 0; i < 3; i++) {
        lapse_fiber_switch(declared);
        swapcontext(&context, &fiber_context);
        lapse_fiber_switch(nullptr);
    }
}

int main(int, char **argv)
{
    static const scenario scenarios[] = {
        SCENARIO(tail_calls),      SCENARIO(throw_through_tail_call),
        SCENARIO(trace),           SCENARIO(by_longjmp),
        SCENARIO(by_setcontext),   SCENARIO(by_vfork),
        SCENARIO(by_handler),      SCENARIO(by_catch),
        SCENARIO(by_destructor),   SCENARIO(by_pthread_exit),
        SCENARIO(by_cancellation), SCENARIO(switch_stacks)};
    return RUN_SCENARIO(scenarios, argv);
}
