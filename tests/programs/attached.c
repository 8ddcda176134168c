/* A program without zones, for lapse to attach to. It reads one order on each line. */
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { MOST_THREADS = 400 };

static long used_ms(void)
{
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return used.tv_sec * 1000 + used.tv_nsec / 1000000;
}

#define BURNER(name)                                                                               \
    __attribute__((noinline)) static void *name(void *ms)                                          \
    {                                                                                              \
        for (long end = used_ms() + (long)ms; used_ms() < end;)                                    \
            for (volatile int i = 0; i < 100000; i++)                                              \
                continue;                                                                          \
        return NULL;                                                                               \
    }

BURNER(first)
BURNER(second)
BURNER(in_old_thread)
BURNER(in_new_thread)
BURNER(in_child)

static void stay_in_kernel(long ms)
{
    static char bytes[1 << 20];
    int zeros = open("/dev/zero", O_RDONLY);
    for (long end = used_ms() + ms; used_ms() < end && read(zeros, bytes, sizeof bytes) > 0;)
        continue;
    close(zeros);
}

static pthread_rwlock_t gate = PTHREAD_RWLOCK_INITIALIZER;
static pthread_t waiters[MOST_THREADS];
static int waiter_count;
static long waiters_ms;

static void *wait_and_burn(void *unused)
{
    (void)unused;
    pthread_rwlock_rdlock(&gate);
    pthread_rwlock_unlock(&gate);
    return in_old_thread((void *)waiters_ms);
}

static void *start_waiters(void *pause_us)
{
    while (waiter_count < MOST_THREADS) {
        pthread_create(&waiters[waiter_count++], NULL, wait_and_burn, NULL);
        usleep((useconds_t)(long)pause_us);
    }
    return NULL;
}

static void *take_orders(void *unused);

static void obey(const char *order, long number)
{
    static pthread_t starter;
    pthread_t thread;
    if (strcmp(order, "first") == 0) {
        first((void *)number);
    } else if (strcmp(order, "second") == 0) {
        second((void *)number);
    } else if (strcmp(order, "kernel") == 0) {
        stay_in_kernel(number);
    } else if (strcmp(order, "thread") == 0) {
        pthread_create(&thread, NULL, in_new_thread, (void *)number);
        pthread_join(thread, NULL);
    } else if (strcmp(order, "child") == 0) {
        if (fork() == 0)
            _exit(in_child((void *)number) != NULL);
        wait(NULL);
    } else if (strcmp(order, "waiters") == 0) {
        pthread_rwlock_wrlock(&gate);
        pthread_create(&starter, NULL, start_waiters, (void *)number);
    } else if (strcmp(order, "release") == 0) {
        pthread_join(starter, NULL);
        waiters_ms = number;
        pthread_rwlock_unlock(&gate);
        while (waiter_count > 0)
            pthread_join(waiters[--waiter_count], NULL);
    } else if (strcmp(order, "hand-over") == 0) {
        pthread_create(&thread, NULL, take_orders, NULL);
        puts("done");
        pthread_exit(NULL);
    } else if (strcmp(order, "dumpable") == 0) {
        prctl(PR_SET_DUMPABLE, number);
    }
}

static void *take_orders(void *unused)
{
    char line[64];
    while (fgets(line, sizeof line, stdin)) {
        char *space = line + strcspn(line, " ");
        *space = '\0';
        obey(line, strtol(space + 1, NULL, 10));
        puts("done");
    }
    return unused;
}

int main(void)
{
    setvbuf(stdout, NULL, _IOLBF, 0);
    printf("%d\n", getpid());
    return take_orders(NULL) != NULL;
}
