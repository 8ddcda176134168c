/*
 * Probes: the machine code that a JIT puts around its blocks. Each calls a stub in the library,
 * which keeps every register. An exit is the entry to no block.
 */
#ifndef LAPSE_ARCH_PROBES_H
#define LAPSE_ARCH_PROBES_H

#include "record/names/names.h"

#if defined(__linux__) && defined(__x86_64__) && defined(__LP64__)
#define PROBES_FOR_X86_64
#elif defined(__ELF__) && defined(__aarch64__) && defined(__LP64__)
#define PROBES_FOR_AARCH64
#elif defined(__linux__) && defined(__arm__) && defined(__ARM_FP) && __ARM_ARCH >= 7
#define PROBES_FOR_ARMV7
#endif

#if defined(PROBES_FOR_X86_64) || defined(PROBES_FOR_AARCH64) || defined(PROBES_FOR_ARMV7)
#define HAS_PROBES 1

/* Names that assembly shares with C, which link-time optimisation must leave alone. */
#define SEEN_BY_ASSEMBLY __attribute__((visibility("hidden"), used))
#define BEGIN_STUB                                                                                 \
    ".pushsection .text\n.globl lapse_probe_stub\n.hidden lapse_probe_stub\n.type "                \
    "lapse_probe_stub, %function\n.p2align 6\nlapse_probe_stub:\n"
#define END_STUB ".size lapse_probe_stub, . - lapse_probe_stub\n.popsection\n"

__attribute__((visibility("hidden"))) void lapse_probe_stub(void);
SEEN_BY_ASSEMBLY void lapse_probe_switch(struct name *block, uintptr_t stack_pointer);

/* `to` has room for LAPSE_JIT_PROBE_MAX bytes. Returns the length. */
INTERNAL size_t probe_write(unsigned char *to, const struct name *block);

#else
#define HAS_PROBES 0
#define probe_write(to, block) ((void)(block), (size_t)0)
#endif

#endif
