/* POSIX: keeping signals and cancellation away from the library. */
#include "os/os.h"
#include "os/sanitizer.h"

#include <string.h>
#include <time.h>

static void hold_signals_in(struct os_held_signals *held, const sigset_t *signals)
{
    pthread_sigmask(SIG_BLOCK, signals, &held->signals);
#ifdef PTHREAD_CANCEL_DISABLE /* Android cannot cancel threads. */
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &held->cancel_state);
#endif
    hide_from_sanitizer(true);
}

void os_hold_signals(struct os_held_signals *held)
{
    sigset_t all;
    sigfillset(&all);
    /* A blocked fault kills, and sandboxes answer system calls from a SIGSYS handler. */
    sigdelset(&all, SIGSEGV);
    sigdelset(&all, SIGBUS);
    sigdelset(&all, SIGSYS);
    sigdelset(&all, SIGTRAP);
    hold_signals_in(held, &all);
}

void os_release_signals(const struct os_held_signals *held)
{
    hide_from_sanitizer(false);
#ifdef PTHREAD_CANCEL_DISABLE
    pthread_setcancelstate(held->cancel_state, NULL);
#endif
    pthread_sigmask(SIG_SETMASK, &held->signals, NULL);
}

bool os_on_signal_stack(void)
{
    stack_t stack;
    return sigaltstack(NULL, &stack) == 0 && (stack.ss_flags & SS_ONSTACK) != 0;
}

static const int write_signals[] = {SIGPIPE, SIGXFSZ};

void os_hold_write_signals(struct os_held_signals *held)
{
    sigset_t signals;
    sigemptyset(&signals);
    for (size_t i = 0; i < COUNT_OF(write_signals); i++)
        sigaddset(&signals, write_signals[i]);
    hold_signals_in(held, &signals);
    sigpending(&held->pending);
}

static void discard_pending(int number)
{
    sigset_t signals;
#ifdef __APPLE__
    /* There is no sigtimedwait, and sigwait could block. Ignoring a signal discards it too. */
    struct sigaction ignore = {.sa_handler = SIG_IGN};
    struct sigaction before;
    if (sigpending(&signals) == 0 && sigismember(&signals, number) &&
        sigaction(number, &ignore, &before) == 0)
        sigaction(number, &before, NULL);
#else
    const struct timespec at_once = {0, 0};
    sigemptyset(&signals);
    sigaddset(&signals, number);
    while (sigtimedwait(&signals, NULL, &at_once) > 0)
        continue;
#endif
}

void os_release_write_signals(const struct os_held_signals *held)
{
    for (size_t i = 0; i < COUNT_OF(write_signals); i++)
        if (!sigismember(&held->pending, write_signals[i]))
            discard_pending(write_signals[i]);
    os_release_signals(held);
}

const char *os_signal_text(int number)
{
    return strsignal(number);
}
