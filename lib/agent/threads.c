#include "agent/threads.h"

#include "agent/loaded.h"
#include "agent/records.h"
#include "agent/system.h"
#include "agent/timer.h"

#include <pthread.h>
#include <signal.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <threads.h>

/* The program's own handlers may come to run on the stack too, so it is roomy. */
enum { GUARD_SIZE = 4096, SIGNAL_STACK_SIZE = 512 * 1024 };

struct thread {
    char guard[GUARD_SIZE];
    char signal_stack[SIGNAL_STACK_SIZE - 256];
    struct thread_timer timer;
    void *(*routine)(void *);
    void *argument;
    uint32_t tid, parent_tid;
};

static __thread struct thread *own __attribute__((tls_model("initial-exec")));
static pthread_key_t end_key;
static size_t room_for_signal;
static bool is_following;

/* Weak, so that a libc without it can still load the agent. */
int __register_atfork(void (*)(void), void (*)(void), void (*)(void), void *) __attribute__((weak));

static struct thread *allocate_thread(void)
{
    long memory = SYSTEM_CALL(SYS_mmap, 0, sizeof(struct thread), PROT_READ | PROT_WRITE,
                              MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1);
    if (memory < 0)
        return NULL;
    SYSTEM_CALL(SYS_mprotect, memory, GUARD_SIZE, PROT_NONE);
    return (struct thread *)memory;
}

/* After vfork or a bare clone, `own` is still the parent's. */
static struct thread *own_thread(void)
{
    return own && records_are_wanted() && own->tid == SYSTEM_CALL(SYS_gettid) ? own : NULL;
}

static stack_t current_signal_stack(void)
{
    stack_t stack = {NULL, SS_DISABLE, 0};
    SYSTEM_CALL(SYS_sigaltstack, 0, &stack);
    return stack;
}

static void run_timer_if_it_has_room(struct thread *thread)
{
    stack_t stack = current_signal_stack();
    if (stack.ss_flags & SS_DISABLE) {
        stack = (stack_t){thread->signal_stack, 0, sizeof thread->signal_stack};
        SYSTEM_CALL(SYS_sigaltstack, &stack);
    }
    if (stack.ss_size < room_for_signal || !timer_start(&thread->timer))
        record_tell(RECORD_GIVEN_UP, 0);
}

static void follow_own_thread(struct thread *thread)
{
    own = thread;
    thread->tid = (uint32_t)SYSTEM_CALL(SYS_gettid);
    pthread_setspecific(end_key, thread);
    run_timer_if_it_has_room(thread);
}

static void end_thread(void *argument)
{
    static const stack_t none = {NULL, SS_DISABLE, 0};
    static const uint64_t signal = TIMER_SIGNAL_BIT;
    struct thread *thread = argument;
    /* A sandbox may forbid any of what follows. */
    if (!records_are_wanted() && !load_relaxed(&channel->is_closed))
        return;
    /* A signal that is already on its way must not meet freed memory. */
    SYSTEM_CALL(SYS_rt_sigprocmask, SIG_BLOCK, &signal, 0, sizeof signal);
    timer_stop(&thread->timer);
    record_tell(RECORD_END, 0);
    own = NULL;
    if (current_signal_stack().ss_sp != thread->signal_stack ||
        SYSTEM_CALL(SYS_sigaltstack, &none) == 0)
        SYSTEM_CALL(SYS_munmap, thread, sizeof *thread);
}

/* Its last call is a jump, so that it is in no stack. */
static void *begin_thread(void *argument)
{
    enum { ROOM_FOR_LIBC_FRAMES = 2048 };
    struct thread *thread = argument;
    thread->timer.stack_top = CALLER_STACK() + ROOM_FOR_LIBC_FRAMES;
    record_tell(RECORD_BEGIN, thread->parent_tid);
    follow_own_thread(thread);
    return thread->routine(thread->argument);
}

static struct thread *prepare_thread(void *(*routine)(void *), void *argument)
{
    struct thread *thread = is_following && records_are_wanted() ? allocate_thread() : NULL;
    if (thread) {
        thread->routine = routine;
        thread->argument = argument;
        thread->parent_tid = (uint32_t)SYSTEM_CALL(SYS_gettid);
    }
    return thread;
}

WRAPPER int pthread_create(pthread_t *handle, const pthread_attr_t *attributes,
                           void *(*routine)(void *), void *argument)
{
    struct thread *thread = prepare_thread(routine, argument);
    int cause = NEXT(pthread_create)(handle, attributes, thread ? begin_thread : routine,
                                     thread ? thread : argument);
    if (thread && cause != 0)
        SYSTEM_CALL(SYS_munmap, thread, sizeof *thread);
    return cause;
}

/* Its routine differs only in what it returns, and that comes back in the same register. */
WRAPPER int thrd_create(thrd_t *handle, thrd_start_t routine, void *argument)
{
    struct thread *thread = prepare_thread((void *(*)(void *))(void (*)(void))routine, argument);
    int result =
        NEXT(thrd_create)(handle, thread ? (thrd_start_t)(void (*)(void))begin_thread : routine,
                          thread ? thread : argument);
    if (thread && result != thrd_success)
        SYSTEM_CALL(SYS_munmap, thread, sizeof *thread);
    return result;
}

/* The program must not see the agent's stack: ASan would free it, and Rust would set none. */
WRAPPER int sigaltstack(const stack_t *wanted, stack_t *old)
{
    struct thread *thread = wanted ? own_thread() : NULL;
    if (thread)
        timer_stop(&thread->timer);
    int result = NEXT(sigaltstack)(wanted, old);
    if (result == 0 && old && own && old->ss_sp == own->signal_stack)
        *old = (stack_t){NULL, SS_DISABLE, 0};
    if (thread)
        run_timer_if_it_has_room(thread);
    return result;
}

/* A handler on the program's own small stack may leave no room for a second signal. */
WRAPPER int sigaction(int signal, const struct sigaction *wanted, struct sigaction *old)
{
    struct sigaction guarded;
    if (wanted && (wanted->sa_flags & SA_ONSTACK) && is_following) {
        guarded = *wanted;
        guarded.sa_mask.__val[0] |= TIMER_SIGNAL_BIT;
        wanted = &guarded;
    }
    int result = NEXT(sigaction)(signal, wanted, old);
    if (result == 0 && old && is_following)
        old->sa_mask.__val[0] &= ~TIMER_SIGNAL_BIT;
    return result;
}

static void follow_forked_child(void)
{
    /* Timers are not inherited. */
    if (own)
        own->timer.is_running = false;
    if (!records_are_wanted())
        return;
    /* In a new namespace its ids mean nothing to the command. */
    if (SYSTEM_CALL(SYS_getppid) == 0) {
        records_give_up();
        return;
    }
    struct thread *thread = own ? own : allocate_thread();
    loaded_restart_after_fork();
    record_tell(RECORD_BEGIN, own ? own->tid : (uint32_t)SYSTEM_CALL(SYS_getppid));
    if (thread)
        follow_own_thread(thread);
}

bool threads_follow(uintptr_t stack_top)
{
    enum { ROOM_FOR_HANDLER = 1024, LARGEST_FRAME_BEFORE_AMX = 3632 };
    struct thread *thread = __register_atfork ? allocate_thread() : NULL;
    if (!thread || pthread_key_create(&end_key, end_thread) != 0 ||
        __register_atfork(NULL, NULL, follow_forked_child, NULL) != 0)
        return false;
    /* The kernel itself refuses too small a stack in a program that has asked for AMX. */
    size_t frame_size = getauxval(AT_MINSIGSTKSZ) - 1;
    room_for_signal = smaller_of(frame_size, LARGEST_FRAME_BEFORE_AMX) + ROOM_FOR_HANDLER;
    thread->timer.stack_top = stack_top;
    timer_take_signal();
    follow_own_thread(thread);
    return is_following = true;
}

void threads_give_up(void)
{
    struct thread *thread = own_thread();
    if (thread)
        timer_stop(&thread->timer);
    /* A child of vfork would give up for its parent. */
    if (thread || !own)
        records_give_up();
}
