/*
 * A program with zones, for the sampler. Each function named `in_X` runs only while zone X is the
 * innermost, so a sample shows by itself whether it is under the right zone.
 */
#include <lapse.h>

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { US = 1000, MS = 1000 * US };

static long amount_ms;
static long rounds_in_us;
static void *volatile kept;

static long now_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * 1000 * MS + now.tv_nsec;
}

static long used_ms(void)
{
    return now_ns(CLOCK_THREAD_CPUTIME_ID) / MS;
}

#define WORKER(name)                                                                               \
    static __attribute__((noinline)) void name(long rounds)                                        \
    {                                                                                              \
        for (unsigned long value = 1; rounds > 0; rounds--, value = value * 3 + 1)                 \
            __asm__ volatile("" : "+r"(value));                                                    \
    }

WORKER(in_none)
WORKER(in_whole)
WORKER(in_left)
WORKER(in_right)
WORKER(in_walk)
WORKER(in_leaf)
WORKER(in_child)

static void measure_speed(void)
{
    enum { ROUNDS = 2000000 };
    long began_ns = now_ns(CLOCK_THREAD_CPUTIME_ID);
    in_none(ROUNDS);
    rounds_in_us = 1 + (long)ROUNDS * US / (now_ns(CLOCK_THREAD_CPUTIME_ID) - began_ns);
}

/* Two zones take turns inside a third, for so much CPU time. */
static void alternate_for(long ms, long rounds)
{
    LAPSE_ZONE("whole");
    for (long until_ms = used_ms() + ms; used_ms() < until_ms;) {
        for (long done = 0; done < 1000 * rounds_in_us; done += 2 * rounds) {
            LAPSE_BEGIN("left");
            in_left(rounds);
            LAPSE_END();
            in_whole(rounds / 4);
            LAPSE_ZONE("right");
            LAPSE_TEXT("a label, which lies among the calls", 35);
            in_right(rounds);
        }
    }
}

static void alternate(void)
{
    alternate_for(amount_ms, 50 * rounds_in_us);
}

static void rush(void)
{
    alternate_for(amount_ms, rounds_in_us / 20 + 1);
}

static void *alternate_in_thread(void *ms)
{
    in_none(100 * rounds_in_us);
    alternate_for((long)ms, 50 * rounds_in_us);
    in_none(100 * rounds_in_us);
    return NULL;
}

static void run_threads(long ms)
{
    pthread_t threads[3];
    for (size_t i = 0; i < 3; i++)
        pthread_create(&threads[i], NULL, alternate_in_thread, (void *)ms);
    for (size_t i = 0; i < 3; i++)
        pthread_join(threads[i], NULL);
}

static void threads(void)
{
    run_threads(amount_ms / 3);
}

/* So many that they come to share records. */
static void short_threads(void)
{
    for (long i = 0; i < amount_ms / 3; i++)
        run_threads(i % 2);
}

static void walk(int depth)
{
    LAPSE_ZONE("walk");
    in_walk(20 * rounds_in_us);
    if (depth > 0)
        walk(depth - 1);
    LAPSE_ZONE("leaf");
    in_leaf(20 * rounds_in_us);
    if (depth % 500 == 1)
        walk(0);
}

static void recurse(void)
{
    while (used_ms() < amount_ms)
        walk(1500);
}

static void forks(void)
{
    LAPSE_ZONE("whole");
    if (fork() == 0) {
        in_whole(amount_ms * rounds_in_us * 250);
        LAPSE_ZONE("child");
        in_child(amount_ms * rounds_in_us * 250);
        execl("/proc/self/exe", "zoned", "unzoned", "100", NULL);
    }
    alternate_for(amount_ms / 2, 50 * rounds_in_us);
    wait(NULL);
}

static void unzoned(void)
{
    in_none(amount_ms * rounds_in_us * 1000);
}

static void killed(void)
{
    LAPSE_ZONE("whole");
    alternate();
    LAPSE_ZONE("leaf");
    in_leaf(amount_ms * rounds_in_us * 250);
    raise(SIGKILL);
}

/* The command cannot read, while the timeline goes round many times. */
static void unwatched(void)
{
    LAPSE_ZONE("outermost");
    kill(getppid(), SIGSTOP);
    alternate_for(amount_ms, rounds_in_us);
    kill(getppid(), SIGCONT);
    usleep(100 * US);
}

static void paused(void)
{
    for (int i = 0; i < 4; i++) {
        alternate_for(amount_ms / 8, 50 * rounds_in_us);
        lapse_clear();
        alternate_for(amount_ms / 16, 50 * rounds_in_us);
        lapse_set_recording(0);
        in_none(amount_ms * rounds_in_us * 60);
        lapse_set_recording(1);
    }
}

static void fibers(void)
{
    lapse_fiber *other = lapse_fiber_create("other");
    LAPSE_BEGIN("left");
    lapse_fiber_switch(other);
    LAPSE_BEGIN("right");
    for (long us = 50; used_ms() < amount_ms; us = us > 40 * US ? 50 : 2 * us) {
        in_right(us * rounds_in_us);
        lapse_fiber_switch(NULL);
        in_left(us * rounds_in_us);
        lapse_fiber_switch(other);
    }
}

static __attribute__((noinline)) void doze(void)
{
    usleep((useconds_t)(amount_ms * US / 4));
    in_none(1);
}

static void waits(void)
{
    LAPSE_ZONE("whole");
    LAPSE_BEGIN("left");
    doze();
    LAPSE_END();
    LAPSE_ZONE("doze");
    for (int i = 0; i < 3; i++)
        doze();
}

static __attribute__((noinline)) void allocate(size_t size)
{
    kept = malloc(size);
    free(kept);
    kept = NULL;
}

static void allocates(void)
{
    for (long i = 0; i < 100 * amount_ms; i++) {
        LAPSE_BEGIN("left");
        allocate(10);
        LAPSE_END();
        allocate(100);
        LAPSE_ZONE("right");
        allocate(1000);
    }
}

int main(int count, char **words)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } scenes[] = {{"alternate", alternate}, {"rush", rush},
                  {"threads", threads},     {"short_threads", short_threads},
                  {"recurse", recurse},     {"forks", forks},
                  {"unzoned", unzoned},     {"killed", killed},
                  {"unwatched", unwatched}, {"paused", paused},
                  {"fibers", fibers},       {"waits", waits},
                  {"allocates", allocates}};
    for (size_t i = 0; count == 3 && i < sizeof scenes / sizeof *scenes; i++) {
        if (strcmp(words[1], scenes[i].name) != 0)
            continue;
        amount_ms = strtol(words[2], NULL, 10);
        measure_speed();
        scenes[i].run();
        return 0;
    }
    fputs("usage: zoned SCENE MILLISECONDS\n", stderr);
    return 2;
}
