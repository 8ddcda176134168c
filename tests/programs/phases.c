/* Goes through known phases, and prints the name, start and end of each, by its own clock. */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define APART __attribute__((noinline))

enum { US = 1000, MS = 1000 * US, CROWD = 300 };

static long phase_ms;
static volatile long sink;

static long now_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * 1000 * MS + now.tv_nsec;
}

/* Reading a thread's CPU time enters the kernel, so it is done seldom. */
static inline __attribute__((always_inline)) void work(long us)
{
    for (long until_ns = now_ns(CLOCK_THREAD_CPUTIME_ID) + us * US;
         now_ns(CLOCK_THREAD_CPUTIME_ID) < until_ns;)
        for (int i = 0; i < 50000; i++)
            sink++;
}

static APART void parse(void)
{
    work(phase_ms * US);
}

static APART void doze(void)
{
    usleep((useconds_t)phase_ms * US);
    sink++;
}

static APART void render(void)
{
    work(phase_ms * US);
}

static APART void take_turns(void)
{
    for (long i = 0; i < phase_ms; i++) {
        work(500);
        usleep(500);
    }
}

static APART void stop_lapse(void)
{
    kill(getppid(), SIGSTOP);
    work(phase_ms * US);
    kill(getppid(), SIGCONT);
    sink++;
}

static APART void *doze_in_thread(void *nothing)
{
    doze();
    return nothing;
}

static APART void crowd(void)
{
    pthread_t threads[CROWD];
    for (size_t i = 0; i < CROWD; i++)
        pthread_create(&threads[i], NULL, doze_in_thread, NULL);
    for (size_t i = 0; i < CROWD; i++)
        pthread_join(threads[i], NULL);
}

static APART void hang(void)
{
    pause();
    sink++;
}

static APART void die(void)
{
    raise(SIGKILL);
}

int main(int count, char **words)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } phases[] = {{"parse", parse},
                  {"doze", doze},
                  {"render", render},
                  {"take_turns", take_turns},
                  {"stop_lapse", stop_lapse},
                  {"crowd", crowd},
                  {"hang", hang},
                  {"die", die}};
    if (count < 3) {
        fputs("usage: phases MILLISECONDS PHASE...\n", stderr);
        return 2;
    }
    phase_ms = strtol(words[1], NULL, 10);
    for (int at = 2; at < count; at++) {
        long start_ns = now_ns(CLOCK_MONOTONIC);
        for (size_t i = 0; i < sizeof phases / sizeof *phases; i++)
            if (strcmp(words[at], phases[i].name) == 0)
                phases[i].run();
        printf("%s %ld %ld\n", words[at], start_ns, now_ns(CLOCK_MONOTONIC));
        fflush(stdout);
    }
    return 0;
}
