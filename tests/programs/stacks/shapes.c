/* Spends its time under stacks that are hard to follow. The first argument names one. */
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <time.h>
#include <ucontext.h>

/* The store after a call keeps it from becoming a jump, and makes equal functions differ. */
#define APART __attribute__((noinline))
#define STAY(number) (sink = (number))

enum { MS = 1000000, FRAMES_IN_KB = 16 };

static volatile uint64_t sink;
static long amount;

void bare_leaf(long turns);
void bare_pusher(long turns);
void bare_framed(void (*callee)(void));
void bare_liar(long turns);

static int64_t used_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000 * MS + now.tv_nsec;
}

#define FOR_MS(length) for (int64_t end = used_ns() + (int64_t)(length)*MS; used_ns() < end;)

APART void spin(long microseconds)
{
    for (int64_t end = used_ns() + microseconds * 1000; used_ns() < end;)
        for (int i = 0; i < 20000; i++)
            STAY(sink + 1);
}

APART void descend(long frames, long microseconds)
{
    volatile unsigned char room[40];
    room[0] = 0;
    if (frames > 0)
        descend(frames - 1, microseconds);
    else
        spin(microseconds);
    STAY(room[0]);
}

APART void deep(void)
{
    descend(amount * FRAMES_IN_KB, 300000);
    STAY(1);
}

APART void one_caller(long microseconds)
{
    descend(100 * FRAMES_IN_KB, microseconds);
    STAY(2);
}

APART void other_caller(long microseconds)
{
    descend(100 * FRAMES_IN_KB, microseconds);
    STAY(3);
}

static void turns(void)
{
    FOR_MS(700)
    {
        one_caller(3 * amount);
        other_caller(amount);
    }
}

APART void shallow(long frames)
{
    volatile unsigned char room[40];
    room[0] = 0;
    if (frames > 0)
        shallow(frames - 1);
    else
        spin(300);
    STAY(room[0] + 1);
}

APART void shallow_caller(void)
{
    shallow(4);
    STAY(4);
}

/* The frames of the second call lie exactly where the outer ones of the first did. */
static void overwritten(void)
{
    FOR_MS(400)
    {
        one_caller(300);
        shallow_caller();
    }
}

static void unreadable(void)
{
    prctl(PR_SET_DUMPABLE, 0);
    deep();
}

APART void sink_slowly(long frames)
{
    volatile unsigned char room[200];
    room[0] = 0;
    spin(1000);
    if (frames > 0)
        sink_slowly(frames - 1);
    STAY(room[0]);
}

static void unreadable_and_slow(void)
{
    prctl(PR_SET_DUMPABLE, 0);
    sink_slowly(300);
    STAY(10);
}

APART void handler(int number)
{
    spin(150000);
    STAY(5);
}

APART void interrupted(int flags)
{
    static char other_stack[1 << 16];
    sigaltstack(&(stack_t){.ss_sp = other_stack, .ss_size = sizeof other_stack}, NULL);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = handler, .sa_flags = flags}, NULL);
    raise(SIGUSR1);
    STAY(6);
}

static void signals(void)
{
    interrupted(0);
    interrupted(SA_ONSTACK);
    STAY(7);
}

APART void read_clock(void)
{
    struct timespec now;
    for (int i = 0; i < 10000; i++)
        clock_gettime(CLOCK_MONOTONIC, &now);
}

APART void call_libc(void)
{
    for (int i = 0; i < 100000; i++)
        pthread_testcancel();
}

static void library(void)
{
    FOR_MS(300)
    {
        read_clock();
        call_libc();
    }
}

APART void aligned(long size)
{
    _Alignas(128) volatile unsigned char fixed[128];
    volatile unsigned char varying[size];
    fixed[0] = varying[0] = 0;
    spin(100000);
    STAY(fixed[0] + varying[0]);
}

APART void roomy(void)
{
    volatile unsigned char room[200000];
    room[0] = 0;
    aligned(100 + amount);
    spin(100000);
    STAY(room[0]);
}

APART void called_back(void)
{
    spin(500);
    STAY(8);
}

APART void without_rules(void)
{
    FOR_MS(300)
    {
        bare_leaf(500000);
        bare_pusher(500000);
        bare_framed(called_back);
    }
}

/* Its last call is a jump into code that `lapse cc` has not seen, which returns to a stub. */
APART void jumping_out(void)
{
    bare_framed(called_back);
}

static void jumps(void)
{
    FOR_MS(200)
    jumping_out();
}

static void lost(void)
{
    FOR_MS(200)
    bare_liar(500000);
}

APART void generated(void)
{
    /* push rbp; mov rbp, rsp; call rdi; pop rbp; ret */
    static const uint8_t code[] = {0x55, 0x48, 0x89, 0xe5, 0xff, 0xd7, 0x5d, 0xc3};
    void *page = mmap(NULL, sizeof code, PROT_READ | PROT_WRITE | PROT_EXEC,
                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    memcpy(page, code, sizeof code);
    FOR_MS(200)
    ((void (*)(void (*)(void)))page)(called_back);
}

APART void in_fiber(void)
{
    spin(100000);
    STAY(9);
}

APART void *in_thread(void *unused)
{
    static char stack[1 << 16];
    ucontext_t home;
    ucontext_t fiber;
    spin(100000);
    getcontext(&fiber);
    fiber.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    fiber.uc_link = &home;
    makecontext(&fiber, in_fiber, 0);
    swapcontext(&home, &fiber);
    return NULL;
}

static void fibers(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, in_thread, NULL);
    pthread_join(thread, NULL);
}

/* Only a and b, and b and c, call each other. */
void walk_b(long steps);

static inline __attribute__((always_inline)) void inlined_in_a(long steps)
{
    if (steps > 0)
        walk_b(steps - 1);
    else
        spin(100);
}

APART void walk_a(long steps)
{
    inlined_in_a(steps);
    STAY(11);
}

APART void walk_c(long steps)
{
    walk_b(steps - 1);
    STAY(12);
}

APART void walk_b(long steps)
{
    (steps > 0 && random() % 2 ? walk_c : walk_a)(steps - 1);
    STAY(13);
}

static void recursion(void)
{
    FOR_MS(300)
    walk_a(random() % 200);
}

int main(int count, char **arguments)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } shapes[] = {{"deep", deep},       {"turns", turns},
                  {"signals", signals}, {"overwritten", overwritten},
                  {"library", library}, {"unreadable", unreadable},
                  {"roomy", roomy},     {"without_rules", without_rules},
                  {"lost", lost},       {"generated", generated},
                  {"fibers", fibers},   {"recursion", recursion},
                  {"jumps", jumps},     {"unreadable_and_slow", unreadable_and_slow}};
    amount = count > 2 ? strtol(arguments[2], NULL, 10) : 0;
    for (size_t i = 0; count > 1 && i < sizeof shapes / sizeof *shapes; i++)
        if (strcmp(arguments[1], shapes[i].name) == 0)
            shapes[i].run();
    return 0;
}
