/* All that sampling needs to know of the CPU. */
#ifndef LAPSE_SAMPLE_CPU_H
#define LAPSE_SAMPLE_CPU_H

#include "os/compiler.h"

#ifdef __x86_64__

#define CPU_CAN_UNWIND 1

/* As DWARF numbers them. */
enum {
    REGISTER_FRAME = 6,
    REGISTER_STACK = 7,
    REGISTER_GO_STACK = 12, /* where Go keeps its stack pointer while it calls the vDSO */
    REGISTER_PC = 16,       /* in a rule, the return address */
    REGISTERS
};

/* A function gives these back as it found them, so an outer frame's rule may depend on them. */
#define CPU_KEPT_REGISTERS 3, REGISTER_FRAME, 12, 13, 14, 15

/* The registers to ask perf_event_open for, and which each is, in the order in which they come. */
#define CPU_PERF_REGISTER_MASK 0xff01ffu
#define CPU_PERF_REGISTERS 0, 3, 2, 1, 4, 5, 6, 7, REGISTER_PC, 8, 9, 10, 11, 12, 13, 14, 15

#else

/* The kernel follows the frame pointers, and no register is read. */
#define CPU_CAN_UNWIND 0
enum { REGISTER_FRAME, REGISTER_STACK, REGISTER_GO_STACK, REGISTER_PC, REGISTERS };
#define CPU_KEPT_REGISTERS REGISTER_FRAME
#define CPU_PERF_REGISTER_MASK 0u
#define CPU_PERF_REGISTERS REGISTER_PC

#endif

struct registers {
    uint64_t values[REGISTERS];
};

#endif
