/* Control flow under compiler hooks, on a clock that the scenario moves. */
#include "../scenario.h"

#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef __clang__
#define HOOKED __attribute__((noinline))
#else
#define HOOKED __attribute__((noipa))
#endif

/* The clock itself has hooks, as it would in a program that nobody prepared. */
__attribute__((constructor, no_instrument_function)) static void choose_clock(void)
{
    if (!getenv("LAPSE_CLOCK"))
        lapse_use_clock(read_now, 1000000000);
}

HOOKED static void work(uint64_t ticks)
{
    now += ticks;
}

static bool is_odd(long number);

HOOKED static bool is_even(long number)
{
    return number == 0 ? true : is_odd(number - 1);
}

HOOKED static bool is_odd(long number)
{
    return number == 0 ? false : is_even(number - 1);
}

static void tail_calls(char **arguments)
{
    say(is_even(number(arguments[0])) ? "even" : "odd");
}

HOOKED static void descend(long depth)
{
    if (depth > 1)
        descend(depth - 1);
    __asm__ volatile("" ::: "memory");
    now++;
}

static void deep(char **arguments)
{
    descend(100000);
}

HOOKED static void start_loading(void)
{
    now += 1;
    LAPSE_BEGIN("loading");
}

HOOKED static void finish_loading(void)
{
    now += 100;
    LAPSE_END();
    now += 1000;
}

static void hand_placed(char **arguments)
{
    LAPSE_ZONE("scope");
    start_loading();
    work(10);
    finish_loading();
    work(10000);
}

static void begun_while_off(char **arguments)
{
    LAPSE_BEGIN("outer");
    lapse_set_recording(0);
    start_loading();
    lapse_set_recording(1);
    finish_loading();
    work(5);
    LAPSE_END();
}

HOOKED static int compare(const void *left, const void *right)
{
    now += 3;
    return *(const int *)left - *(const int *)right;
}

HOOKED static void sort_pair(int *pair)
{
    qsort(pair, 2, sizeof *pair, compare);
}

static void callback(char **arguments)
{
    for (int i = 0; i < 3; i++)
        sort_pair((int[]){2, 1});
    work(1);
}

HOOKED static void flush(void)
{
    fflush(stdout);
}

HOOKED void seven_arguments(long a, long b, long c, long d, long e, long f, long g)
{
    now += (uint64_t)(a + b + c + d + e + f + g);
}

static void after_library(char **arguments)
{
    for (int i = 0; i < 3; i++) {
        flush();
        seven_arguments(1, 2, 3, 4, 5, 6, i);
    }
}

HOOKED static void on_signal(int number)
{
    work(7);
}

HOOKED static void interrupted(void)
{
    raise(SIGUSR1);
    now += 2;
}

/* The alternate stack lies above the interrupted function, as a longjmp's target would. */
static void signal_stack(char **arguments)
{
    char stack[1 << 17];
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_ONSTACK}, NULL);
    interrupted();
    sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
}

HOOKED static void *thread_main(void *unused)
{
    for (int i = 0; i < 1000; i++)
        work(1);
    pthread_exit(NULL);
}

static void thread_and_child(char **arguments)
{
    pthread_t thread;
    pthread_create(&thread, NULL, thread_main, NULL);
    pthread_join(thread, NULL);
    if (fork() == 0) {
        work(5);
        _exit(0);
    }
    wait(NULL);
}

/* A demangler would take this name for the type float. */
HOOKED void f(void)
{
    now++;
    abort();
}

static void crash(char **arguments)
{
    f();
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {SCENARIO(tail_calls),   SCENARIO(deep),
                                                SCENARIO(hand_placed),  SCENARIO(begun_while_off),
                                                SCENARIO(callback),     SCENARIO(after_library),
                                                SCENARIO(signal_stack), SCENARIO(thread_and_child),
                                                SCENARIO(crash)};
    return RUN_SCENARIO(scenarios, argv);
}
