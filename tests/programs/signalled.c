/* Does what a signal from a sampler could disturb. Its first argument says what; it aborts if so.
 */
#undef NDEBUG
#include <assert.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <threads.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

static double now_ms(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec * 1e3 + (double)time.tv_nsec / 1e6;
}

#define BURNER(name)                                                                               \
    void name(double ms);                                                                          \
    __attribute__((noinline)) void name(double ms)                                                 \
    {                                                                                              \
        for (double end = now_ms(CLOCK_THREAD_CPUTIME_ID) + ms;                                    \
             now_ms(CLOCK_THREAD_CPUTIME_ID) < end;)                                               \
            for (volatile int i = 0; i < 30000 + __LINE__; i++) {                                  \
            }                                                                                      \
    }

#ifdef PLUGIN
BURNER(PLUGIN)
#else

BURNER(burn)
BURNER(burn_in_worker)
BURNER(burn_in_child)

static char **words;

static void burns(void)
{
    burn_in_child(100);
}

static void waits(void)
{
    enum { BLOCK_SIZE = 16 << 20 };
    const struct timespec pause = {0, 1000000};
    sigset_t all, none;
    sigfillset(&all);
    sigemptyset(&none);
    sigprocmask(SIG_BLOCK, &all, NULL);
    struct pollfd signals = {signalfd(-1, &all, 0), POLLIN, 0};
    int events = epoll_create1(0);
    int zeros = open("/dev/zero", O_RDONLY);
    char *block = malloc(BLOCK_SIZE);
    for (int i = 0; i < 40; i++) {
        struct epoll_event event;
        burn(3);
        assert(read(zeros, block, BLOCK_SIZE) == BLOCK_SIZE);
        double start = now_ms(CLOCK_MONOTONIC);
        assert(epoll_wait(events, &event, 1, 1) == 0);
        assert(ppoll(NULL, 0, &pause, &none) == 0);
        assert(sigtimedwait(&all, NULL, &pause) == -1);
        assert(poll(&signals, 1, 1) == 0);
        assert(nanosleep(&pause, NULL) == 0);
        assert(now_ms(CLOCK_MONOTONIC) - start >= 5);
    }
    free(block);
}

static void *work_with_signals_blocked(void *unused)
{
    sigset_t all, seen;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, NULL);
    burn_in_worker(100);
    pthread_sigmask(SIG_SETMASK, NULL, &seen);
    for (int signal = 1; signal <= SIGRTMAX; signal++)
        assert(signal == SIGKILL || signal == SIGSTOP ||
               sigismember(&seen, signal) == sigismember(&all, signal));
    sigpending(&seen);
    assert(sigisemptyset(&seen));
    return NULL;
}

static int work_as_c11_thread(void *unused)
{
    burn_in_worker(100);
    return -7;
}

static void *wait_to_be_cancelled(void *unused)
{
    for (;;)
        pause();
}

static void threads(void)
{
    pthread_t thread;
    thrd_t other;
    void *result;
    int status;
    pthread_create(&thread, NULL, wait_to_be_cancelled, NULL);
    for (int i = 0; i < 2; i++) {
        usleep(20000);
        pthread_cancel(thread);
        assert(pthread_join(thread, &result) == 0 && result == PTHREAD_CANCELED);
        pthread_create(&thread, NULL, i ? work_with_signals_blocked : wait_to_be_cancelled, NULL);
    }
    thrd_create(&other, work_as_c11_thread, NULL);
    assert(thrd_join(other, &status) == thrd_success && status == -7);
    pthread_join(thread, NULL);
}

static void *work_briefly(void *unused)
{
    burn_in_worker(0.2);
    return NULL;
}

static void short_threads(void)
{
    for (int i = 0; i < 1000; i++) {
        pthread_t thread;
        assert(pthread_create(&thread, NULL, work_briefly, NULL) == 0);
        pthread_join(thread, NULL);
    }
}

static volatile sig_atomic_t caught[NSIG];

static void count_signal(int signal)
{
    caught[signal]++;
}

static void takes_signals(void)
{
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    burn(50);
    for (int number = 1; number < NSIG; number++)
        signal(number, number == SIGABRT ? SIG_DFL : count_signal);
    setitimer(ITIMER_PROF, &(struct itimerval){{0, 20000}, {0, 20000}}, NULL);
    while (caught[SIGPROF] < 5)
        burn(1);
    setitimer(ITIMER_PROF, &(struct itimerval){{0, 0}, {0, 0}}, NULL);
    closefrom(0);
    burn_in_worker(100);
    assert(open("/dev/null", O_RDONLY) == 0);
    for (int number = 1; number < NSIG; number++)
        assert(number == SIGPROF ? caught[number] <= 6 : caught[number] == 0);
}

static stack_t guarded_stack(size_t size)
{
    char *memory = mmap(NULL, 65536, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(memory, 16384, PROT_NONE);
    return (stack_t){memory + 16384, 0, size};
}

static void run_fiber(void)
{
    burn_in_worker(100);
}

static void burn_in_handler(int signal)
{
    stack_t stack;
    sigaltstack(NULL, &stack);
    assert(stack.ss_flags == SS_ONSTACK);
    burn(20);
}

static void small_stacks(void)
{
    ucontext_t home, fiber;
    stack_t stack;
    burn(1);
    getcontext(&fiber);
    fiber.uc_stack = guarded_stack(1024);
    fiber.uc_link = &home;
    makecontext(&fiber, run_fiber, 0);
    swapcontext(&home, &fiber);
    assert(sigaltstack(NULL, &stack) == 0 && stack.ss_flags == SS_DISABLE);
    stack = guarded_stack(5120);
    assert(sigaltstack(&stack, NULL) == 0);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = burn_in_handler, .sa_flags = SA_ONSTACK},
              NULL);
    raise(SIGUSR1);
    burn_in_child(100);
}

__attribute__((noinline)) static int descend(int depth)
{
    volatile char room[1000];
    room[0] = 1;
    if (depth == 0)
        burn(100);
    return (depth > 0 ? descend(depth - 1) : 0) + room[0];
}

static void deep(void)
{
    assert(descend(300) == 301);
}

static void plugins(void)
{
    for (char **name = words + 2; *name; name++) {
        char path[64];
        void (*function)(double);
        snprintf(path, sizeof path, "./%s.so", *name);
        void *plugin = dlopen(path, RTLD_NOW);
        *(void **)&function = dlsym(plugin, *name);
        function(100);
        dlclose(plugin);
    }
}

static void children(void)
{
    char *command[] = {words[0], "burns", NULL};
    char *nothing[] = {NULL};
    int status;
    if (fork() == 0) {
        burns();
        _exit(0);
    }
    /* NOLINTNEXTLINE(clang-analyzer-security.insecureAPI.vfork) */
    if (vfork() == 0) {
        execle(command[0], command[0], command[1], NULL, nothing);
        _exit(1);
    }
    assert(posix_spawn(NULL, command[0], NULL, NULL, command, nothing) == 0);
    while (wait(&status) > 0)
        assert(status == 0);
    clearenv();
    fexecve(open(command[0], O_RDONLY), command, nothing);
    abort();
}

static void sandboxed(void)
{
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_gettid, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    assert(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, steps}) == 0);
    burn(100);
}

static void half_in_kernel(void)
{
    static char block[1 << 20];
    int zeros = open("/dev/zero", O_RDONLY);
    for (double end = now_ms(CLOCK_THREAD_CPUTIME_ID) + 200; now_ms(CLOCK_THREAD_CPUTIME_ID) < end;)
        assert(read(zeros, block, sizeof block) > 0);
    burn(200);
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("%ld\n", usage.ru_stime.tv_sec * 1000 + usage.ru_stime.tv_usec / 1000);
}

/* It says when it has started and when it has done its work, and waits for a line each time. */
static void obeys(void)
{
    char line[8];
    printf("%d\n", getpid());
    fflush(stdout);
    assert(fgets(line, sizeof line, stdin));
    burn(atof(words[2]));
    puts("done");
    fflush(stdout);
    assert(fgets(line, sizeof line, stdin));
    assert(system("exit 0") == 0);
    puts("ended");
}

int main(int count, char **given)
{
#define ROW(name)                                                                                  \
    {                                                                                              \
#name, name                                                                                \
    }
    static const struct {
        const char *name;
        void (*run)(void);
    } scenes[] = {ROW(burns),         ROW(waits),        ROW(threads),        ROW(short_threads),
                  ROW(takes_signals), ROW(small_stacks), ROW(deep),           ROW(plugins),
                  ROW(children),      ROW(sandboxed),    ROW(half_in_kernel), ROW(obeys)};
    words = given;
    for (size_t i = 0; count > 1 && i < sizeof scenes / sizeof scenes[0]; i++) {
        if (strcmp(scenes[i].name, words[1]) == 0) {
            scenes[i].run();
            return 0;
        }
    }
    return 2;
}

#endif
