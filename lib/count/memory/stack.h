/* Reads the calling thread's own stack, and never faults. */
#ifndef LAPSE_MEMORY_STACK_H
#define LAPSE_MEMORY_STACK_H

#include "count/memory/log.h"

/* The registers of the function in which it stands. */
#define STACK_READ_REGISTERS(registers)                                                            \
    __asm__ volatile("lea 0(%%rip), %%rax; mov %%rax, 0(%1); mov %%rsp, 8(%1); mov %%rbp, 16(%1);" \
                     "mov %%rbx, 24(%1); mov %%r12, 32(%1); mov %%r13, 40(%1);"                    \
                     "mov %%r14, 48(%1); mov %%r15, 56(%1)"                                        \
                     : "=m"(*(registers))                                                          \
                     : "d"(registers)                                                              \
                     : "rax", "memory")

/* An address above all frames of the process's first thread. */
void stack_start(uintptr_t first_top);
/* Where the thread's stack ends, or 0 if the address is on another, such as a fiber's. */
uintptr_t stack_top(uintptr_t address);
/*
 * Writes up to `most` addresses. Returns how many calls are open, or 0 unless the command has told
 * how to step out of each.
 */
size_t stack_walk(const struct entry_registers *from, uintptr_t top, uint64_t *calls, size_t most);

#endif
