/* Programs that change their user, spawn, fork in handlers, and run zones in tight places. */
#include "scenario.h"

#include <lapse_view.h>

#include <dlfcn.h>
#include <fcntl.h>
#include <fenv.h>
#include <limits.h>
#include <locale.h>
#include <math.h>
#include <pthread.h>
#include <semaphore.h>
#include <setjmp.h>
#include <signal.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

enum { NOBODY = 65534 };

static void require(bool holds)
{
    if (!holds)
        _exit(1);
}

static void wait_for_success(pid_t child)
{
    int status = 1;
    require(waitpid(child, &status, 0) == child && status == 0);
}

static void spawns(char **arguments)
{
    LAPSE_ZONE("parent");
    call("before", 0);
    pid_t child = vfork(); /* NOLINT: what vfork does to a profile is the subject */
    if (child == 0) {
        execv(arguments[0], arguments);
        _exit(1);
    }
    wait_for_success(child);
    require(posix_spawn(&child, arguments[0], NULL, NULL, arguments, environ) == 0);
    wait_for_success(child);
    require(system("true") == 0);
    call("after", 0);
}

static void changes_user(char **arguments)
{
    call("as root", 0);
    require(setgid(NOBODY) == 0 && setuid(NOBODY) == 0);
    call("as nobody", 0);
    for (int i = 0; i < 2; i++) {
        pid_t child = fork();
        if (child == 0) {
            call("worker", 0);
            lapse_print(stdout);
            _exit(0);
        }
        wait_for_success(child);
    }
}

static bool must_stop;
static sem_t is_recording;

static void *record_until_stopped(void *unused)
{
    call("busy", 0);
    sem_post(&is_recording);
    while (!__atomic_load_n(&must_stop, __ATOMIC_RELAXED)) {
        LAPSE_ZONE("busy");
        sched_yield();
    }
    return unused;
}

static void *fork_in_a_zone(void *unused)
{
    LAPSE_ZONE("forker");
    for (int i = 0; i < 5; i++) {
        pid_t child = fork();
        call(child ? "parent" : "child", 0);
        if (child == 0)
            exit(0);
        wait_for_success(child);
    }
    return unused;
}

static void forks_from_a_thread(char **arguments)
{
    pthread_t busy;
    pthread_t forker;
    LAPSE_ZONE("waiter");
    sem_init(&is_recording, 0, 0);
    pthread_create(&busy, NULL, record_until_stopped, NULL);
    sem_wait(&is_recording);
    pthread_create(&forker, NULL, fork_in_a_zone, NULL);
    pthread_join(forker, NULL);
    __atomic_store_n(&must_stop, true, __ATOMIC_RELAXED);
    pthread_join(busy, NULL);
}

static void dies_at_once(char **arguments)
{
    LAPSE_ZONE("open");
    call("finished", 0);
    abort();
}

static void replaces_its_streams(char **arguments)
{
    closefrom(STDOUT_FILENO);
    for (int stream = STDOUT_FILENO; stream <= STDERR_FILENO; stream++)
        require(open(arguments[0], O_WRONLY | O_CREAT, 0600) == stream);
    call("zone", 0);
}

static pthread_key_t key;

static void in_key_destructor(void *value)
{
    call("key destructor", 0);
    if ((uintptr_t)value > 1)
        pthread_setspecific(key, (char *)value - 1);
}

static void *set_key(void *rounds)
{
    pthread_setspecific(key, rounds);
    return NULL;
}

static void *be_cancelled(void *unused)
{
    LAPSE_ZONE("cancelled");
    pthread_cancel(pthread_self());
    pthread_testcancel();
    return unused;
}

static void in_exit_handler(void)
{
    call("exit handler", 0);
}

static void run_thread(void *(*run)(void *), void *argument, size_t stack_size)
{
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    require(stack_size == 0 || pthread_attr_setstacksize(&attributes, stack_size) == 0);
    require(pthread_create(&thread, &attributes, run, argument) == 0);
    pthread_join(thread, NULL);
}

/* The first zones of all come from a thread that is ending. */
static void records_while_ending(char **arguments)
{
    pthread_key_create(&key, in_key_destructor);
    atexit(in_exit_handler);
    for (uintptr_t rounds = 1; rounds <= PTHREAD_DESTRUCTOR_ITERATIONS; rounds++)
        run_thread(set_key, (void *)rounds, 0);
    run_thread(be_cancelled, NULL, 0);
}

static void *use_every_macro(void *unused)
{
    LAPSE_ZONE("tight");
    LAPSE_THREAD_NAME("tight");
    LAPSE_COUNTER("counter", 1.5);
    LAPSE_BEGIN("printed");
    LAPSE_END_PRINT();
    LAPSE_FRAME();
    return unused;
}

static void has_a_small_stack(char **arguments)
{
    run_thread(use_every_macro, NULL, (size_t)PTHREAD_STACK_MIN);
}

static void open_a_zone(int signal)
{
    LAPSE_ZONE("tight");
}

/* The argument is the room that the handler has beside the kernel's frame. */
static void has_a_small_signal_stack(char **arguments)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    size_t size = (size_t)(sysconf(_SC_MINSIGSTKSZ) + number(arguments[0]));
    char *guard = mmap(NULL, page + size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    require(mprotect(guard + page, size, PROT_READ | PROT_WRITE) == 0);
    const stack_t stack = {.ss_sp = guard + page, .ss_size = size};
    const struct sigaction action = {.sa_handler = open_a_zone, .sa_flags = SA_ONSTACK};
    require(sigaltstack(&stack, NULL) == 0 && sigaction(SIGUSR1, &action, NULL) == 0);
    raise(SIGUSR1);
}

static volatile sig_atomic_t forks_left;
static volatile sig_atomic_t is_child;
static bool child_stays; /* in the handler */

/* Delays vary: one that is shorter than the handler's return always strikes the same place. */
static void arm_timer(int signals_to_come)
{
    const struct itimerval soon = {{0, 0}, {0, 50 + 10 * (signals_to_come % 50)}};
    setitimer(ITIMER_REAL, &soon, NULL);
}

static void fork_in_handler(int signal)
{
    pid_t child = fork();
    is_child = child == 0;
    if (is_child && child_stays) {
        call("child", 0);
        _exit(0);
    }
    if (is_child)
        return;
    wait_for_success(child);
    if (--forks_left > 0)
        arm_timer(forks_left);
}

/* Each child goes on from wherever the signal came. Prints the parent's turns. */
static void forks_in_a_handler(char **arguments)
{
    long turns = 0;
    forks_left = (int)number(arguments[0]);
    child_stays = arguments[1] != NULL;
    LAPSE_BEGIN("first");
    signal(SIGALRM, fork_in_handler);
    arm_timer(forks_left);
    for (; forks_left > 0 && !is_child; turns++) {
        LAPSE_ZONE("turn");
        call("inner", 0);
        LAPSE_COUNTER("turns", turns);
        if (turns % 16 == 0)
            LAPSE_FRAME();
    }
    if (is_child) {
        LAPSE_END();
        call("child", 0);
        LAPSE_FRAME();
        _exit(0);
    }
    printf("%ld\n", turns);
}

static volatile sig_atomic_t signals_left = 500;

static void use_every_event(int signal)
{
    LAPSE_ZONE("handler");
    LAPSE_COUNTER("counter", 1);
    LAPSE_FRAME();
    if (--signals_left > 0)
        arm_timer(signals_left);
}

static void uses_every_event_in_a_handler(char **arguments)
{
    call("first", 0);
    signal(SIGALRM, use_every_event);
    arm_timer(signals_left);
    while (signals_left > 0) {
        LAPSE_ZONE("turn");
    }
}

static sem_t is_ending;
static __thread bool has_returned;

static uint64_t linger_at_thread_exit(void)
{
    if (has_returned) {
        has_returned = false;
        sem_post(&is_ending);
        sleep_ms(30);
    }
    return 0;
}

static void *work_in_plugin(void *plugin)
{
    void (*work)(void);
    *(void **)&work = dlsym(plugin, "plugin_work");
    work();
    has_returned = true;
    return NULL;
}

/* The clock holds the thread inside the plugin's copy of the library while that is unloaded. */
static void unloads_as_a_thread_ends(char **arguments)
{
    pthread_t thread;
    sem_init(&is_ending, 0, 0);
    lapse_use_clock(linger_at_thread_exit, 1000000000);
    void *plugin = dlopen(arguments[0], RTLD_NOW);
    require(plugin != NULL);
    require(pthread_create(&thread, NULL, work_in_plugin, plugin) == 0);
    sem_wait(&is_ending);
    dlclose(plugin);
    pthread_join(thread, NULL);
}

static void outlives_a_plugins_callbacks(char **arguments)
{
    for (; *arguments; arguments++) {
        int (*supply)(void);
        void *plugin = dlopen(*arguments, RTLD_NOW);
        *(void **)&supply = dlsym(plugin, "plugin_supply_callbacks");
        require(supply() == 0);
        work_in_plugin(plugin);
        dlclose(plugin);
        LAPSE_BEGIN("after");
        LAPSE_END_PRINT();
    }
}

static void uses_its_locale(char **arguments)
{
    require(setlocale(LC_ALL, "") && localeconv()->decimal_point[0] == ',');
    use_own_clock();
    call("zone", 1500);
    LAPSE_COUNTER("counter", 2.5);
}

static void *exit_while_cancelled(void *unused)
{
    pthread_cancel(pthread_self());
    exit(7);
}

static void exits_while_cancelled(char **arguments)
{
    call("zone", 0);
    run_thread(exit_while_cancelled, NULL, 0);
    _exit(0);
}

static void echoes_with_sigpipe_blocked(char **arguments)
{
    int ends[2];
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGPIPE);
    require(pipe(ends) == 0 && dup2(ends[1], STDERR_FILENO) >= 0 && close(ends[0]) == 0);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    LAPSE_BEGIN("zone");
    LAPSE_END_PRINT();
    sigprocmask(SIG_UNBLOCK, &signals, NULL);
}

static void traps_floats(char **arguments)
{
    feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
    lapse_view *view = lapse_view_open();
    for (int i = 0; i < 3; i++) {
        LAPSE_ZONE_BYTES("zone", 100);
        LAPSE_COUNTER("not a number", NAN);
        LAPSE_COUNTER("infinite", i % 2 ? INFINITY : -INFINITY);
        LAPSE_BEGIN("printed");
        LAPSE_END_PRINT();
        LAPSE_FRAME();
        lapse_view_update(view);
        for (size_t cell = 0; cell < 100; cell++)
            lapse_view_cell(view, cell / 10, cell % 10);
    }
    lapse_view_close(view);
    feclearexcept(FE_ALL_EXCEPT);
    lapse_print(stdout);
    require(lapse_save("saved.lapse") == 0 && fetestexcept(FE_ALL_EXCEPT) == 0);
}

/* The argument is how many megabytes it needs after its first zone. */
static void needs_its_memory(char **arguments)
{
    call("zone", 0);
    require(mmap(NULL, (size_t)number(arguments[0]) << 20, PROT_READ | PROT_WRITE,
                 MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED);
}

static void locks_its_memory(char **arguments)
{
    require((geteuid() != 0 || setuid(NOBODY) == 0) && mlockall(MCL_FUTURE) == 0);
    needs_its_memory(arguments);
}

static void has_no_descriptors(char **arguments)
{
    const struct rlimit three = {3, 3};
    require(setrlimit(RLIMIT_NOFILE, &three) == 0);
    call("zone", 0);
}

static jmp_buf landing;

__attribute__((noinline)) static void jump_past_begins(void)
{
    LAPSE_ZONE("scoped");
    LAPSE_BEGIN("first");
    LAPSE_BEGIN("second");
    LAPSE_BEGIN("third");
    longjmp(landing, 1);
}

static void jumps_past_begins(char **arguments)
{
    for (volatile int i = 0; i < 1000; i++) {
        LAPSE_BEGIN("request");
        if (setjmp(landing) == 0)
            jump_past_begins();
        LAPSE_END();
    }
}

static bool clock_must_jump;

static uint64_t jump_out_of_clock(void)
{
    if (clock_must_jump) {
        clock_must_jump = false;
        longjmp(landing, 1);
    }
    return 0;
}

static void jump_out_of_sink(const char *line, void *context)
{
    longjmp(landing, 1);
}

/* As when a signal comes during one of them, and its handler jumps. */
static void jumps_out_of_callbacks(char **arguments)
{
    lapse_use_clock(jump_out_of_clock, 1000000000);
    lapse_set_sink(jump_out_of_sink, NULL);
    LAPSE_ZONE("outer");
    clock_must_jump = true;
    if (setjmp(landing) == 0)
        LAPSE_BEGIN("never begun");
    LAPSE_BEGIN("after the clock");
    if (setjmp(landing) == 0)
        LAPSE_END_PRINT();
    LAPSE_BEGIN("after the sink");
    LAPSE_END();
}

static ucontext_t contexts[2];

static void yield_in_a_zone(void)
{
    LAPSE_ZONE("task");
    swapcontext(&contexts[1], &contexts[0]);
}

static void switches_stacks_unannounced(char **arguments)
{
    static char stack[256 * 1024];
    LAPSE_ZONE("scheduler");
    getcontext(&contexts[1]);
    contexts[1].uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    contexts[1].uc_link = &contexts[0];
    makecontext(&contexts[1], yield_in_a_zone, 0);
    for (volatile int i = 0; i < 2; i++) {
        LAPSE_ZONE("turn");
        swapcontext(&contexts[0], &contexts[1]);
    }
}

static void misuses_ends(char **arguments)
{
    LAPSE_ZONE("around");
    lapse_leave();
    for (int i = 0; i < 100000; i++)
        LAPSE_BEGIN("never ended");
}

static void *open_one_zone(void *unused)
{
    LAPSE_ZONE("task");
    return unused;
}

static void starts_threads(char **arguments)
{
    enum { AT_ONCE = 100, STACK_SIZE = 128 * 1024 };
    pthread_t threads[AT_ONCE];
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    for (long started = 0; started < number(arguments[0]); started += AT_ONCE) {
        for (int i = 0; i < AT_ONCE; i++)
            require(pthread_create(&threads[i], &attributes, open_one_zone, NULL) == 0);
        for (int i = 0; i < AT_ONCE; i++)
            pthread_join(threads[i], NULL);
    }
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        SCENARIO(spawns),
        SCENARIO(changes_user),
        SCENARIO(dies_at_once),
        SCENARIO(replaces_its_streams),
        SCENARIO(records_while_ending),
        SCENARIO(has_a_small_stack),
        SCENARIO(has_a_small_signal_stack),
        SCENARIO(forks_in_a_handler),
        SCENARIO(unloads_as_a_thread_ends),
        SCENARIO(outlives_a_plugins_callbacks),
        SCENARIO(forks_from_a_thread),
        SCENARIO(uses_its_locale),
        SCENARIO(uses_every_event_in_a_handler),
        SCENARIO(exits_while_cancelled),
        SCENARIO(echoes_with_sigpipe_blocked),
        SCENARIO(traps_floats),
        SCENARIO(needs_its_memory),
        SCENARIO(locks_its_memory),
        SCENARIO(has_no_descriptors),
        SCENARIO(jumps_past_begins),
        SCENARIO(jumps_out_of_callbacks),
        SCENARIO(switches_stacks_unannounced),
        SCENARIO(misuses_ends),
        SCENARIO(starts_threads),
    };
    return RUN_SCENARIO(scenarios, argv);
}
