#include "agent/timer.h"

#include "agent/loaded.h"
#include "agent/records.h"
#include "agent/system.h"

#include <pthread.h>
#include <signal.h>
#include <sys/resource.h>
#include <ucontext.h>

/* A sigaction as the kernel takes it. */
struct kernel_action {
    void (*handler)(int, siginfo_t *, void *);
    unsigned long flags;
    void (*restorer)(void);
    uint64_t mask;
};

static struct kernel_action displaced;

/* Unwinders know a signal's frame by these very bytes, if no function's rules cover the nop. */
void return_from_signal(void);
__asm__(".pushsection .text\n"
        "    nop\n"
        "return_from_signal:\n"
        "    movq $15, %rax\n"
        "    syscall\n"
        ".popsection");

static uint64_t ns_of(struct timeval time)
{
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_usec * 1000;
}

static NEVER_INLINE void read_usage(struct thread_timer *timer)
{
    struct rusage usage;
    usage.ru_utime = usage.ru_stime = (struct timeval){0, 0};
    /* The thread's clock is read first, since that brings its account up to date. */
    SYSTEM_CALL(SYS_clock_gettime, CLOCK_THREAD_CPUTIME_ID, &usage.ru_maxrss);
    if (SYSTEM_CALL(SYS_getrusage, RUSAGE_THREAD, &usage) == 0) {
        timer->user_ns = ns_of(usage.ru_utime);
        timer->kernel_ns = ns_of(usage.ru_stime);
    }
}

static size_t stack_size_to_copy(const struct thread_timer *timer, uintptr_t stack_pointer)
{
    enum { LARGEST_STACK = 1 << 30, OF_A_FIBER = 64 * 1024 };
    size_t depth = timer->stack_top - stack_pointer;
    return depth < LARGEST_STACK ? smaller_of(depth, MOST_STACK_BYTES) : OF_A_FIBER;
}

static void take_sample(struct thread_timer *timer, const greg_t *registers)
{
    static const uint8_t in_dwarf_order[SAVED_REGISTERS] = {
        REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP, REG_R8,
        REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
    enum { LONGEST_DELAY_NS = 100000000 };
    uint64_t user_before_ns = timer->user_ns;
    uint64_t kernel_before_ns = timer->kernel_ns;
    read_usage(timer);
    /* A signal that was held back says nothing of where the time went. */
    if (timer->user_ns - user_before_ns > channel->period_ns + LONGEST_DELAY_NS ||
        !loaded_tell_changes())
        return;
    struct sample_slot *sample = record_start(RECORD_SAMPLE);
    if (!sample)
        return;
    sample->user_ns = timer->user_ns - user_before_ns;
    sample->kernel_ns = timer->kernel_ns - kernel_before_ns;
    for (size_t i = 0; i < SAVED_REGISTERS; i++)
        sample->registers[i] = (uint64_t)registers[in_dwarf_order[i]];
    uintptr_t stack = (uintptr_t)registers[REG_RSP];
    sample->stack_size = copy_what_is_there(sample->stack, stack, stack_size_to_copy(timer, stack));
    record_finish(&sample->head);
}

static void pass_on(siginfo_t *info, ucontext_t *context)
{
    if (displaced.flags & SA_SIGINFO) {
        /* It may end the thread, whose clean-up must run with the thread's own mask. */
        SYSTEM_CALL(SYS_rt_sigprocmask, SIG_SETMASK, &context->uc_sigmask, 0, sizeof(uint64_t));
        displaced.handler(TIMER_SIGNAL, info, context);
    } else if ((uintptr_t)displaced.handler != (uintptr_t)SIG_IGN) {
        SYSTEM_CALL(SYS_rt_sigaction, TIMER_SIGNAL, &displaced, 0, sizeof(uint64_t));
        SYSTEM_CALL(SYS_tkill, SYSTEM_CALL(SYS_gettid), TIMER_SIGNAL);
    }
}

static void on_signal(int signal, siginfo_t *info, void *context)
{
    (void)signal;
    if (info->si_code != SI_TIMER)
        pass_on(info, context);
    else if (records_are_wanted())
        take_sample(info->si_ptr, ((ucontext_t *)context)->uc_mcontext.gregs);
    else if (load_relaxed(&channel->is_closed))
        timer_stop(info->si_ptr);
}

void timer_take_signal(void)
{
    enum { HAS_RESTORER = 0x04000000 };
    static const struct kernel_action own = {on_signal,
                                             SA_SIGINFO | SA_RESTART | SA_ONSTACK | HAS_RESTORER,
                                             return_from_signal, UINT64_MAX};
    struct kernel_action found = {0};
    SYSTEM_CALL(SYS_rt_sigaction, TIMER_SIGNAL, 0, &found, sizeof found.mask);
    if (found.handler == on_signal)
        return;
    displaced = found;
    SYSTEM_CALL(SYS_rt_sigaction, TIMER_SIGNAL, &own, 0, sizeof own.mask);
}

/* glibc sets its handler at the first call. That handler ignores a timer's signal. */
WRAPPER int pthread_cancel(pthread_t thread)
{
    int result = NEXT(pthread_cancel)(thread);
    if (records_are_wanted())
        timer_take_signal();
    return result;
}

bool timer_start(struct thread_timer *timer)
{
    /* Soon, so that a short thread is seen by whichever tick of the kernel's it meets. */
    enum { FIRST_AFTER_NS = 100000 };
    static const uint64_t signal = TIMER_SIGNAL_BIT;
    struct sigevent event;
    event.sigev_value.sival_ptr = timer;
    event.sigev_signo = TIMER_SIGNAL;
    event.sigev_notify = SIGEV_THREAD_ID;
    event._sigev_un._tid = (pid_t)SYSTEM_CALL(SYS_gettid);
    const struct itimerspec times = {
        {(time_t)(channel->period_ns / 1000000000), (long)(channel->period_ns % 1000000000)},
        {0, FIRST_AFTER_NS}};
    read_usage(timer);
    timer->is_running =
        SYSTEM_CALL(SYS_timer_create, CLOCK_THREAD_CPUTIME_ID, &event, &timer->id) == 0;
    if (timer->is_running) {
        SYSTEM_CALL(SYS_rt_sigprocmask, SIG_UNBLOCK, &signal, 0, sizeof signal);
        SYSTEM_CALL(SYS_timer_settime, timer->id, 0, &times);
    }
    return timer->is_running;
}

void timer_stop(struct thread_timer *timer)
{
    if (__atomic_exchange_n(&timer->is_running, false, __ATOMIC_RELAXED))
        SYSTEM_CALL(SYS_timer_delete, timer->id);
}
