/* Uses known amounts of CPU time in the way that its argument names, and prints the kernel's
 * account. */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define APART __attribute__((noinline))
#define INLINE static inline __attribute__((always_inline))

static const long MS = 1000000;
static char **arguments;
static char block[4 << 20];

static long now(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return time.tv_sec * 1000 * MS + time.tv_nsec;
}

INLINE void spin(long turns)
{
    for (volatile long i = 0; i < turns; i++) {
    }
}

/* Reading this clock is a system call, so it is done seldom. */
INLINE void burn(long ns)
{
    for (long end = now(CLOCK_THREAD_CPUTIME_ID) + ns; now(CLOCK_THREAD_CPUTIME_ID) < end;)
        spin(ns > 10 * MS ? 500000 : 20000);
}

APART void compute(long ns)
{
    burn(ns);
}

APART void read_zeros(long ns)
{
    int zeros = open("/dev/zero", O_RDONLY);
    for (long end = now(CLOCK_THREAD_CPUTIME_ID) + ns; now(CLOCK_THREAD_CPUTIME_ID) < end;)
        if (read(zeros, block, sizeof block) != sizeof block)
            abort();
    close(zeros);
}

static void say(const char *line)
{
    puts(line);
    fflush(stdout);
}

static void computes(void)
{
    compute(300 * MS);
}

static void *read_in_thread(void *unused)
{
    pthread_setname_np(pthread_self(), "reader");
    read_zeros(300 * MS);
    return unused;
}

static void reads_beside(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, read_in_thread, NULL);
    compute(300 * MS);
    pthread_join(thread, NULL);
}

static void *work_briefly(void *number)
{
    char name[16];
    snprintf(name, sizeof name, "worker %ld", (long)number);
    pthread_setname_np(pthread_self(), name);
    compute((long)number % 20 == 0 ? MS / 2 : 0);
    return NULL;
}

static void starts_threads(void)
{
    for (long i = 0; i < atol(arguments[2]); i++) {
        pthread_t thread;
        pthread_create(&thread, NULL, work_briefly, (void *)i);
        pthread_join(thread, NULL);
    }
}

static void starts_processes(void)
{
    for (long i = 0; i < atol(arguments[2]); i++) {
        if (fork() == 0)
            _exit(work_briefly((void *)i) != NULL);
        wait(NULL);
    }
}

static void ignores_children(void)
{
    signal(SIGCHLD, SIG_IGN);
    if (fork() == 0) {
        compute(100 * MS);
        read_zeros(200 * MS);
        _exit(0);
    }
    wait(NULL);
}

static void leaves_survivor(void)
{
    int ends[2];
    if (pipe(ends) != 0)
        abort();
    if (fork() == 0) {
        compute(100 * MS);
        read_zeros(200 * MS);
        close(ends[1]);
        getchar();
        _exit(0);
    }
    close(ends[1]);
    if (read(ends[0], block, 1) != 0)
        abort();
}

static void *run_again(void *unused)
{
    compute(100 * MS);
    execve(arguments[0], (char *[]){arguments[0], "computes", NULL}, (char *[]){NULL});
    return unused;
}

static void execs_in_thread(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, run_again, NULL);
    pthread_join(thread, NULL);
}

static void takes_turns(void)
{
    do {
        compute(100 * MS);
        say("computed");
    } while (getchar() == '\n');
}

static volatile sig_atomic_t own_ticks;

static void count_tick(int signal)
{
    own_ticks += signal == SIGPROF;
}

static void *work_with_signals_blocked(void *unused)
{
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    compute(150 * MS);
    return unused;
}

static void uses_signals(void)
{
    pthread_t thread;
    signal(SIGPROF, count_tick);
    setitimer(ITIMER_PROF, &(struct itimerval){{0, 10000}, {0, 10000}}, NULL);
    pthread_create(&thread, NULL, work_with_signals_blocked, NULL);
    pthread_join(thread, NULL);
    if (own_ticks == 0)
        abort();
}

static void waits(void)
{
    int poller = epoll_create1(0);
    int ends[2];
    socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
    setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){0, 1000},
               sizeof(struct timeval));
    for (int i = 0; i < 30; i++) {
        read_zeros(2 * MS);
        long start = now(CLOCK_MONOTONIC);
        if (epoll_wait(poller, &(struct epoll_event){0}, 1, 1) != 0 ||
            nanosleep(&(struct timespec){0, MS}, NULL) != 0 ||
            now(CLOCK_MONOTONIC) - start < 2 * MS)
            abort();
        if (read(ends[0], block, 1) != -1 || errno != EAGAIN)
            abort();
    }
}

APART void first_quarter(void)
{
    while (now(CLOCK_MONOTONIC) % MS < MS / 4)
        spin(1000);
}

APART void other_quarters(void)
{
    while (now(CLOCK_MONOTONIC) % MS >= MS / 4)
        spin(1000);
}

static void keeps_step(void)
{
    while (now(CLOCK_THREAD_CPUTIME_ID) < 500 * MS) {
        first_quarter();
        other_quarters();
    }
}

static void prints_file_limit(void)
{
    printf("%ld\n", sysconf(_SC_OPEN_MAX));
}

static long ns_of(struct timeval time)
{
    return time.tv_sec * 1000 * MS + time.tv_usec * 1000;
}

#define WAY(name)                                                                                  \
    {                                                                                              \
#name, name                                                                                \
    }

int main(int count, char **words)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } ways[] = {
        WAY(computes),         WAY(reads_beside),    WAY(starts_threads),  WAY(starts_processes),
        WAY(ignores_children), WAY(leaves_survivor), WAY(execs_in_thread), WAY(takes_turns),
        WAY(uses_signals),     WAY(waits),           WAY(keeps_step),      WAY(prints_file_limit)};
    arguments = words;
    for (size_t i = 0; count > 1 && i < sizeof ways / sizeof *ways; i++)
        if (strcmp(words[1], ways[i].name) == 0)
            ways[i].run();
    struct rusage own, children;
    getrusage(RUSAGE_SELF, &own);
    getrusage(RUSAGE_CHILDREN, &children);
    printf("%ld %ld\n", ns_of(own.ru_utime) + ns_of(children.ru_utime),
           ns_of(own.ru_stime) + ns_of(children.ru_stime));
    return 0;
}
