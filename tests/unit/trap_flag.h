/* With x86's trap flag, a thread gets a SIGTRAP after each instruction, and needs no tracer. */
#ifndef LAPSE_TESTS_TRAP_FLAG_H
#define LAPSE_TESTS_TRAP_FLAG_H

#include <signal.h>
#include <ucontext.h>

#define WITHOUT_HOOKS __attribute__((no_instrument_function))

enum { TRAP_FLAG = 0x100 };

/* It is a call, so that the push cannot overwrite its caller's red zone. */
static WITHOUT_HOOKS __attribute__((noinline, unused)) void start_stepping(void)
{
    __asm__ volatile("pushfq; orq %0, (%%rsp); popfq" : : "i"(TRAP_FLAG) : "memory", "cc");
}

/* For the signal's handler. */
static inline WITHOUT_HOOKS void stop_stepping(ucontext_t *interrupted)
{
    interrupted->uc_mcontext.gregs[REG_EFL] &= ~TRAP_FLAG;
}

#endif
