/* Makes a known number of calls, in the way that its first argument names. */
#include <dlfcn.h>
#include <execinfo.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <sched.h>
#include <setjmp.h>
#include <signal.h>
#include <spawn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#ifdef __clang__
#define KEPT __attribute__((noinline, used))
#else
#define KEPT __attribute__((noipa))
#endif

static __thread volatile long sink;
static char **arguments;

KEPT long leaf(long x)
{
    sink += x;
    return x & 3;
}

KEPT long tail_caller(long x)
{
    sink++;
    return leaf(x + 1);
}

KEPT long by_pointer(long x)
{
    return (sink & 1) + x * 7;
}

KEPT long both_ways(long x)
{
    return (sink & 1) + x * 11;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
KEPT long recurse(long depth)
{
    if (depth > 0)
        sink += recurse(depth - 1) & 1;
    return sink;
}

KEPT void call_leaf(long times)
{
    for (long i = 0; i < times; i++)
        sink += leaf(i);
}

KEPT void dispatch(long (*volatile function)(long), long times)
{
    for (long i = 0; i < times; i++)
        sink += function(i);
}

KEPT int compare(const void *left, const void *right)
{
    sink++;
    return *(const int *)left - *(const int *)right;
}

KEPT void use_libc(void)
{
    for (int i = 0; i < 70; i++) {
        void *volatile block = malloc(100);
        free(block);
    }
    int numbers[] = {5, 3, 9, 1, 7, 2, 8};
    sink = 0;
    qsort(numbers, sizeof numbers / sizeof *numbers, sizeof *numbers, compare);
    printf("%ld\n", sink);
    sink += getppid();
}

KEPT void plain(void)
{
    call_leaf(1000);
    for (int i = 0; i < 300; i++)
        sink += tail_caller(i);
    for (int i = 0; i < 20; i++)
        sink += both_ways(i);
    dispatch(by_pointer, 50);
    dispatch(both_ways, 5);
    sink += recurse(99);
    use_libc();
    sink++;
}

static void *work(void *times)
{
    call_leaf((long)times);
    return NULL;
}

static void run_threads(int count, long times)
{
    pthread_t threads[count];
    for (int i = 0; i < count; i++)
        if (pthread_create(&threads[i], NULL, work, (void *)times) != 0)
            exit(1);
    for (int i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
}

static void threads(void)
{
    run_threads(4, 5000000);
}

/* Prints by how many pages it has grown. */
static void short_threads(void)
{
    long pages[2];
    for (int half = 0; half < 2; half++) {
        for (int i = 0; i < 1000; i++)
            run_threads(5, 3);
        char text[64] = "";
        int file = open("/proc/self/statm", O_RDONLY);
        pages[half] = read(file, text, sizeof text - 1) > 0 ? strtol(text, NULL, 10) : 0;
        close(file);
    }
    printf("%ld\n", pages[1] - pages[0]);
}

static void wait_for_children(void)
{
    for (int status; wait(&status) > 0;)
        if (status != 0)
            exit(1);
}

/* Parent and children count at the same time. One child comes from no function of libc's. */
static void forks(void)
{
    call_leaf(7);
    for (int i = 0; i < 2; i++) {
        if ((i == 0 ? fork() : syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0)) == 0) {
            call_leaf(20000000);
            _exit(0);
        }
    }
    /* NOLINTBEGIN(clang-analyzer-*vfork, clang-analyzer-unix.Vfork) */
    if (vfork() == 0) {
        call_leaf(100);
        _exit(0);
    }
    /* NOLINTEND(clang-analyzer-*vfork, clang-analyzer-unix.Vfork) */
    call_leaf(10000000);
    wait_for_children();
}

static void once(void)
{
    call_leaf(1);
}

static void execs(void)
{
    char *words[] = {arguments[0], "once", NULL};
    char *nothing[] = {NULL};
    char command[4096];
    pid_t child;
    call_leaf(1000);
    snprintf(command, sizeof command, "'%s' once", arguments[0]);
    clearenv();
    if (system(command) != 0 || posix_spawn(&child, words[0], NULL, NULL, words, nothing) != 0)
        exit(1);
    if (fork() == 0)
        _exit(fexecve(open(words[0], O_RDONLY), words, nothing));
    wait_for_children();
    void *volatile nowhere = (void *)8;
    if (execve("/no/such/program", words, nothing) == -1 && execve(nowhere, words, nothing) == -1 &&
        execve(words[0], words, nowhere) == -1)
        execve(words[0], words, nothing);
    exit(1);
}

static int run_bare(void *unused)
{
    call_leaf(10);
    return unused != NULL;
}

static void bare_clone(void)
{
    static _Alignas(16) char stack[1 << 16];
    call_leaf(10);
    if (clone(run_bare, stack + sizeof stack, CLONE_VM | SIGCHLD, NULL) < 0)
        exit(1);
    wait_for_children();
}

static jmp_buf landing;

KEPT void jump_out(void)
{
    sink += leaf(1);
    longjmp(landing, 1);
}

static void jumps(void)
{
    for (volatile int i = 0; i < 500; i++)
        if (setjmp(landing) == 0)
            jump_out();
}

static volatile long handled, without_main;

static void interrupt_often(void (*handler)(int))
{
    signal(SIGALRM, handler);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 100}, {0, 100}}, NULL);
}

static void count_in_handler(int signal)
{
    handled++;
    call_leaf(signal > 0);
}

/* The handler counts on the edge that it interrupts. */
static void signals(void)
{
    interrupt_often(count_in_handler);
    call_leaf(30000000);
    signal(SIGALRM, SIG_IGN);
    printf("%ld\n", handled + 30000000);
}

static void *return_to_libc;

static void unwind_in_handler(int signal)
{
    void *frames[32];
    int count = backtrace(frames, 32);
    handled += signal > 0;
    without_main +=
        !memmem(frames, (size_t)count * sizeof *frames, &return_to_libc, sizeof(void *));
}

static void backtraces(void)
{
    void *frame;
    backtrace(&frame, 1);
    interrupt_often(unwind_in_handler);
    while (handled < 3000) {
        call_leaf(100);
        dispatch(by_pointer, 100);
    }
    signal(SIGALRM, SIG_IGN);
    printf("%ld\n", without_main);
}

static ucontext_t outside, fiber;

static void in_fiber(void)
{
    for (;;) {
        call_leaf(10);
        swapcontext(&fiber, &outside);
    }
}

static void *resume_fiber(void *unused)
{
    swapcontext(&outside, &fiber);
    return unused;
}

static void fibers(void)
{
    static char stack[8192];
    getcontext(&fiber);
    fiber.uc_stack = (stack_t){stack, 0, sizeof stack};
    makecontext(&fiber, in_fiber, 0);
    for (int i = 0; i < 20; i++) {
        pthread_t thread;
        resume_fiber(NULL);
        pthread_create(&thread, NULL, resume_fiber, NULL);
        pthread_join(thread, NULL);
    }
}

static void killed(void)
{
    run_threads(2, 1000);
    call_leaf(345);
    raise(SIGKILL);
}

static void crashes(void)
{
    raise(SIGSEGV);
}

static void use_plugin(const char *path, long times)
{
    void *plugin = dlopen(path, RTLD_LAZY);
    if (!plugin)
        exit(1);
    dispatch((long (*)(long))dlsym(plugin, "plugin_run"), times);
    dlclose(plugin);
}

static volatile int is_done;

static void *work_until_done(void *times)
{
    for (; !is_done; ++*(long *)times)
        call_leaf(1);
    return NULL;
}

/* Another thread counts all the while, and the large plugin needs more counters than it has. */
static void plugins(void)
{
    pthread_t thread;
    long times = 0;
    pthread_create(&thread, NULL, work_until_done, &times);
    for (int i = 0; i < 20; i++) {
        use_plugin("small.so", 3);
        use_plugin("large.so", 1);
    }
    is_done = 1;
    pthread_join(thread, NULL);
    printf("%ld\n", times);
}

static void namespaces(void)
{
    use_plugin("small.so", 1);
    for (int i = 0; i < 3; i++) {
        void *plugin = dlmopen(LM_ID_NEWLM, "small.so", RTLD_NOW);
        ((long (*)(long))dlsym(plugin, "plugin_run"))(i);
        if (i > 0)
            dlclose(plugin);
    }
}

static void replaced_plugin(void)
{
    for (int i = 0; i < 30 && system("cp small.so new.so && mv new.so live.so") == 0; i++)
        use_plugin("./live.so", 1);
}

static void overwritten_plugin(void)
{
    for (int i = 0; i < 2 && system("sleep 0.3; cp small.so live.so") == 0; i++)
        use_plugin("./live.so", 1);
}

static void plugin_after_a_line(void)
{
    puts("ready");
    fflush(stdout);
    getchar();
    use_plugin("small.so", 3);
    run_threads(2, 10);
    puts("done");
}

static void forbid(long number, unsigned action)
{
    struct sock_filter filter[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
                                   BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, (unsigned)number, 0, 1),
                                   BPF_STMT(BPF_RET | BPF_K, action),
                                   BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 ||
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, filter}) != 0)
        exit(1);
}

static void daemon_in_sandbox(void)
{
    closefrom(0);
    setrlimit(RLIMIT_AS, &(struct rlimit){200 << 20, 200 << 20});
    if (getuid() == 0 && (chroot("/proc/self/fdinfo") != 0 || setuid(65534) != 0))
        exit(1);
    forbid(SYS_openat, SECCOMP_RET_KILL_PROCESS);
    if (fork() == 0) {
        run_threads(2, 100);
        _exit(0);
    }
    wait_for_children();
}

static void without_blocks(void)
{
    call_leaf(5);
    forbid(SYS_mremap, SECCOMP_RET_ERRNO | 1);
    run_threads(2, 100);
}

#ifdef MOCKS
/* As a library for mocks does it. */
static void mocks(void)
{
    uint8_t *volatile code = (uint8_t *)both_ways;
    int32_t distance = (int32_t)((uint8_t *)leaf - (code + 5));
    dispatch(both_ways, 1);
    mprotect(code - (uintptr_t)code % 4096, 8192, PROT_READ | PROT_WRITE | PROT_EXEC);
    code[0] = 0xe9;
    memcpy(code + 1, &distance, sizeof distance);
    sink = 0;
    printf("%ld\n", both_ways(5));
}
#endif

/* Go and others find the kernel's facts after the end of the environment. */
static void surroundings(void)
{
    char **entry = environ;
    for (; *entry; entry++)
        puts(*entry);
    const unsigned long *fact = (const unsigned long *)(entry + 1);
    while (fact[0] != AT_NULL && fact[0] != AT_PAGESZ)
        fact += 2;
    printf("page %lu, descriptor %d\n", fact[1], dup(0));
}

static void code_bytes(void)
{
    const uint8_t *volatile code = (const uint8_t *)by_pointer;
    printf("%02x%02x\n", code[0], code[1]);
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
    } ways[] = {WAY(plain),
                WAY(threads),
                WAY(short_threads),
                WAY(forks),
                WAY(once),
                WAY(execs),
                WAY(bare_clone),
                WAY(jumps),
                WAY(signals),
                WAY(backtraces),
                WAY(fibers),
                WAY(killed),
                WAY(crashes),
                WAY(plugins),
                WAY(namespaces),
                WAY(overwritten_plugin),
                WAY(replaced_plugin),
                WAY(plugin_after_a_line),
                WAY(daemon_in_sandbox),
                WAY(without_blocks),
                WAY(surroundings),
                WAY(code_bytes),
#ifdef MOCKS
                WAY(mocks)
#endif
    };
    arguments = words;
    return_to_libc = __builtin_return_address(0);
    for (size_t i = 0; count > 1 && i < sizeof ways / sizeof *ways; i++)
        if (strcmp(words[1], ways[i].name) == 0)
            ways[i].run();
    return 0;
}
