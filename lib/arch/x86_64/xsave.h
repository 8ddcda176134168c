/* How much room the vector registers take. */
#ifndef LAPSE_ARCH_X86_64_XSAVE_H
#define LAPSE_ARCH_X86_64_XSAVE_H

#include "os/compiler.h"

#include <cpuid.h>

/* For xsave, up to zmm31. It is 0 if the CPU has only fxsave. */
static inline uint32_t xsave_size(void)
{
    enum { XSAVE_LEAF = 13, UPPER_YMM = 2, LAST_ZMM = 7, LEGACY_AND_HEADER = 576 };
    unsigned size, offset, features, unused;
    if (!__get_cpuid(1, &size, &offset, &features, &unused) || !(features & bit_OSXSAVE))
        return 0;
    __cpuid_count(XSAVE_LEAF, LAST_ZMM, size, offset, features, unused);
    if (size == 0)
        __cpuid_count(XSAVE_LEAF, UPPER_YMM, size, offset, features, unused);
    return (uint32_t)larger_of(offset + size, LEGACY_AND_HEADER);
}

#endif
