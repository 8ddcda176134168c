/*
 * Threads call the same small functions, directly and through a pointer. Prints the seconds that
 * the slowest took. Usage: crowd THREADS ROUNDS
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { MOST_THREADS = 2, CALLS_IN_ROUND = 1000000 };

struct worker {
    pthread_t thread;
    long rounds;
    unsigned result;
    double seconds;
};

static __attribute__((noinline)) unsigned scramble(unsigned value)
{
    return value * 1664525u + 1013904223u;
}

static unsigned fold(unsigned value)
{
    return value ^ value >> 15;
}

static unsigned (*volatile fold_pointer)(unsigned) = fold;

/* The thread's own CPU time shows a cache line that is fought over, but no wait for a core. */
static void *work(void *argument)
{
    struct worker *worker = argument;
    unsigned value = 1;
    for (long left = worker->rounds * CALLS_IN_ROUND; left > 0; left--)
        value = fold_pointer(scramble(value));
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    worker->seconds = (double)used.tv_sec + (double)used.tv_nsec / 1e9;
    worker->result = value;
    return NULL;
}

int main(int argc, char **argv)
{
    struct worker workers[MOST_THREADS];
    long count = argc == 3 ? strtol(argv[1], NULL, 10) : 0;
    if (count < 1 || count > MOST_THREADS)
        return 2;
    for (long i = 0; i < count; i++) {
        workers[i].rounds = strtol(argv[2], NULL, 10);
        if (pthread_create(&workers[i].thread, NULL, work, &workers[i]) != 0)
            abort();
    }
    double slowest = 0;
    for (long i = 0; i < count; i++) {
        pthread_join(workers[i].thread, NULL);
        slowest = workers[i].seconds > slowest ? workers[i].seconds : slowest;
    }
    printf("%f\n", slowest);
    return 0;
}
