/* Programs that fork, exec, die, take signals and load plugins. */
#include "scenario.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

static void forks(char **arguments)
{
    use_own_clock();
    LAPSE_ZONE("outer");
    LAPSE_BEGIN("begun");
    call("before", 100);
    pid_t child = strcmp(arguments[0], "_Fork") == 0 ? _Fork() : fork();
    call(child ? "parent" : "child", child ? 20 : 3);
    LAPSE_END();
    if (child)
        waitpid(child, NULL, 0);
}

static void execs(char **arguments)
{
    use_own_clock();
    LAPSE_ZONE("launcher");
    call("before exec", 5);
    execv(arguments[0], arguments);
}

static void dies(char **arguments)
{
    LAPSE_ZONE("outer");
    call("finished", 0);
    LAPSE_ZONE("inner");
    sleep_ms(50);
    if (number(arguments[0]) == 0)
        _exit(3);
    signal((int)number(arguments[0]), SIG_DFL);
    raise((int)number(arguments[0]));
}

/* The files that it opens take the numbers of those that it closed. */
static void daemonises(char **arguments)
{
    call("before", 0);
    closefrom(3);
    for (int i = 0; i < 150; i++)
        open(arguments[0], O_WRONLY | O_CREAT, 0600);
    pid_t child = fork();
    for (int i = 0; i < 1000; i++)
        call(child ? "parent" : "child", 0);
    for (int descriptor = 3; descriptor < 153; descriptor++)
        if (fcntl(descriptor, F_GETFD) != 0)
            _exit(1);
    int status = 0;
    waitpid(child, &status, 0);
    exit(status != 0);
}

static void reuses_the_error_stream(char **arguments)
{
    close(STDERR_FILENO);
    if (open(arguments[0], O_WRONLY | O_CREAT, 0600) != STDERR_FILENO)
        exit(1);
    call("zone", 0);
}

static void starts_a_program(char **arguments)
{
    LAPSE_ZONE("starter");
    /* Files are dated by the coarse clock. */
    for (uint64_t start = clock_ns(CLOCK_REALTIME); clock_ns(CLOCK_REALTIME_COARSE) <= start;)
        sleep_ms(1);
    exit(system(arguments[0]) != 0);
}

static void forks_many(char **arguments)
{
    call("first", 0);
    for (long i = 0; i < number(arguments[0]); i++) {
        if (fork() == 0) {
            LAPSE_ZONE("worker");
            sleep_ms(500);
            _exit(0);
        }
    }
    while (wait(NULL) > 0)
        continue;
}

static volatile sig_atomic_t signals_seen;

static void count_signal(int signal)
{
    LAPSE_ZONE("handler");
    signals_seen++;
}

/* Prints how many it got, up to a little after the first. */
static void counts_signals(char **arguments)
{
    signal((int)number(arguments[0]), count_signal);
    LAPSE_ZONE("waiting");
    say("ready");
    while (!signals_seen)
        sleep_ms(1);
    sleep_ms(100);
    printf("%d\n", signals_seen);
}

static void start_timer(void (*handler)(int))
{
    const struct itimerval often = {{0, 100}, {0, 100}};
    call("first", 0);
    signal(SIGALRM, handler);
    setitimer(ITIMER_REAL, &often, NULL);
}

static void stop_timer(void)
{
    signal(SIGALRM, SIG_IGN);
}

static void interrupted(char **arguments)
{
    long zones = 0;
    start_timer(count_signal);
    for (; signals_seen < 2000; zones++) {
        LAPSE_ZONE("loop");
    }
    stop_timer();
    printf("%ld %d\n", zones, signals_seen);
}

static sigjmp_buf landing;

static void jump_out(int signal)
{
    signals_seen++;
    siglongjmp(landing, 1);
}

static void jumps_out_of_handler(char **arguments)
{
    {
        LAPSE_ZONE("outer");
        if (sigsetjmp(landing, true) == 0)
            start_timer(jump_out);
        while (signals_seen < 1000) {
            LAPSE_ZONE("loop");
        }
        stop_timer();
    }
    for (int i = 0; i < 10; i++)
        call("after", 0);
}

/* Each plugin has its own copy of the library, and is unloaded before the next is loaded. */
static void loads_plugins(char **arguments)
{
    LAPSE_ZONE("host");
    for (; *arguments; arguments++) {
        void *plugin = dlopen(*arguments, RTLD_NOW);
        void (*work)(void);
        *(void **)&work = plugin ? dlsym(plugin, "plugin_work") : NULL;
        if (!work)
            exit(1);
        work();
        dlclose(plugin);
    }
}

static unsigned long busy_calls;

static void *record_for_ever(void *unused)
{
    for (;;) {
        LAPSE_ZONE("busy");
        __atomic_fetch_add(&busy_calls, 1, __ATOMIC_RELAXED);
    }
    return unused;
}

static void at_exit(void)
{
    LAPSE_FUNCTION();
}

static void exits_while_threads_record(char **arguments)
{
    pthread_t thread;
    atexit(at_exit);
    for (int i = 0; i < 2; i++) {
        pthread_create(&thread, NULL, record_for_ever, NULL);
        pthread_detach(thread);
    }
    for (int i = 0; i < 20; i++) {
        lapse_set_recording(i % 4 != 0);
        lapse_clear();
        sleep_ms(1);
    }
    /* On a busy machine, neither thread need have run since the last clear. */
    unsigned long seen = __atomic_load_n(&busy_calls, __ATOMIC_RELAXED);
    while (__atomic_load_n(&busy_calls, __ATOMIC_RELAXED) < seen + 3)
        sleep_ms(1);
}

static void *work_briefly(void *index)
{
    char name[32];
    LAPSE_ZONE("task");
    snprintf(name, sizeof name, "task %ld", (long)index);
    LAPSE_THREAD_NAME(name);
    for (int i = 0; i < 10; i++) {
        LAPSE_ZONE("step");
    }
    call("named", 0);
    LAPSE_COUNTER("index", (long)index);
    LAPSE_FRAME();
    return NULL;
}

static void short_threads(char **arguments)
{
    enum { AT_ONCE = 4 };
    pthread_t threads[AT_ONCE];
    for (long started = 0; started < number(arguments[0]); started += AT_ONCE) {
        for (int i = 0; i < AT_ONCE; i++)
            pthread_create(&threads[i], NULL, work_briefly, (void *)(started + i));
        for (int i = 0; i < AT_ONCE; i++)
            pthread_join(threads[i], NULL);
    }
}

static void main_thread_ends_first(char **arguments)
{
    call("zone", 0);
    pthread_exit(NULL);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        SCENARIO(forks),
        SCENARIO(execs),
        SCENARIO(dies),
        SCENARIO(daemonises),
        SCENARIO(reuses_the_error_stream),
        SCENARIO(starts_a_program),
        SCENARIO(forks_many),
        SCENARIO(counts_signals),
        SCENARIO(interrupted),
        SCENARIO(jumps_out_of_handler),
        SCENARIO(loads_plugins),
        SCENARIO(exits_while_threads_record),
        SCENARIO(short_threads),
        SCENARIO(main_thread_ends_first),
    };
    return RUN_SCENARIO(scenarios, argv);
}
