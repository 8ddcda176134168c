/*
 * How the agent reaches the kernel and libc.
 *
 * It makes its own system calls. Sanitizers replace libc's functions with ones that crash in a
 * thread that they have yet to set up, and Go may have taken the register that leads to errno.
 */
#ifndef LAPSE_AGENT_SYSTEM_H
#define LAPSE_AGENT_SYSTEM_H

#include "os/compiler.h"

#include <dlfcn.h>
#include <errno.h>
#include <sys/syscall.h>
#include <sys/uio.h>

/* Marks a function that takes the place of libc's. */
#define WRAPPER __attribute__((visibility("default")))

/* The function that the program would have called without the agent. */
#define NEXT(name)                                                                                 \
    __extension__({                                                                                \
        static void *found;                                                                        \
        if (!load_relaxed(&found))                                                                 \
            store_relaxed(&found, dlsym(RTLD_NEXT, #name));                                        \
        (__typeof__(&(name)))load_relaxed(&found);                                                 \
    })

/* Returns a negative errno value if it fails. */
#define SYSTEM_CALL(...) SYSTEM_CALL_PADDED(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)
#define SYSTEM_CALL_PADDED(number, a, b, c, d, e, f, ...)                                          \
    system_call(number, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))

static inline long system_call(long number, long a, long b, long c, long d, long e, long f)
{
    register long fourth __asm__("r10") = d;
    register long fifth __asm__("r8") = e;
    register long sixth __asm__("r9") = f;
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(a), "S"(b), "d"(c), "r"(fourth), "r"(fifth), "r"(sixth)
                     : "rcx", "r11", "memory");
    return number;
}

/* Returns how many bytes there were. It stops at memory that cannot be read, and never faults. */
static inline size_t copy_what_is_there(void *to, uintptr_t from, size_t size)
{
    struct iovec here = {to, size};
    struct iovec there = {(void *)from, size};
    long copied = SYSTEM_CALL(SYS_process_vm_readv, SYSTEM_CALL(SYS_gettid), &here, 1, &there, 1);
    return copied > 0 ? (size_t)copied : 0;
}

/* The kernel reads the set before it looks at how it is to be used. */
static inline bool is_unreadable(const void *address)
{
    return address &&
           SYSTEM_CALL(SYS_rt_sigprocmask, -1, (uintptr_t)address & ~(uintptr_t)7, 0, 8) == -EFAULT;
}

static inline uintptr_t thread_pointer(void)
{
    uintptr_t pointer;
    __asm__("mov %%fs:0, %0" : "=r"(pointer));
    return pointer;
}

/* Cuts the text to fit, and returns the length that it has then. */
static inline size_t copy_text(char *to, const char *from, size_t size)
{
    size_t length = 0;
    for (; length + 1 < size && from[length]; length++)
        to[length] = from[length];
    to[length] = '\0';
    return length;
}

#endif
