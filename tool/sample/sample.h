/* One look at a thread, however it was taken. */
#ifndef LAPSE_SAMPLE_SAMPLE_H
#define LAPSE_SAMPLE_SAMPLE_H

#include "sample/cpu.h"

struct sample {
    uint32_t pid, tid;
    uint64_t time_ns;            /* by os_now_ns */
    uint64_t user_ns, kernel_ns; /* the CPU time that it stands for */

    /* Either registers, and the stack's bytes from the stack pointer on... */
    bool has_registers;
    bool has_few_registers; /* only the stack pointer and the instruction's; the others are 0 */
    struct registers registers;
    const uint8_t *stack;
    size_t stack_size;

    /* ...or the addresses that the kernel found, the innermost first. There may be none. */
    const uint64_t *chain;
    size_t chain_length;
};

#endif
