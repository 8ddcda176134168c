/* JIT probes for ARMv7, in ARM state. */
#include "arch/probes.h"

#ifdef PROBES_FOR_ARMV7

#include <string.h>
#include <sys/auxv.h>

/*
 * The block is in r0, and r1 says whether there are 32 double registers. The probe has saved those
 * and lr, in 12 bytes. The host's build may not know d16 to d31, so they are given by their codes.
 */
/* clang-format off */
__asm__(".arm\n" BEGIN_STUB
    "push {r2-r7, r12, lr}\n"
    "mrs r4, apsr\n"
    "mov r5, sp\n"
    "bic r2, r5, #7\n"
    "mov sp, r2\n"
    "vmrs r6, fpscr\n"
    "vpush {d0-d7}\n"
    "movs r7, r1\n"
    ".inst 0x1d6d0b20\n" /* vpushne {d16-d31} */
    "add r1, r5, #44\n"
    "bl lapse_probe_switch\n"
    "cmp r7, #0\n"
    ".inst 0x1cfd0b20\n" /* vpopne {d16-d31} */
    "vpop {d0-d7}\n"
    "vmsr fpscr, r6\n"
    "mov sp, r5\n"
    "msr apsr_nzcvqg, r4\n"
    "pop {r2-r7, r12, pc}\n"
    END_STUB
#ifdef __thumb__
    ".thumb\n"
#endif
);
/* clang-format on */

static uint32_t *write_constant(uint32_t *at, uint32_t number, uint32_t value)
{
    const uint32_t movw_and_movt[] = {0xe3000000, 0xe3400000};
    for (size_t half = 0; half < 2; half++, value >>= 16)
        *at++ = movw_and_movt[half] | (value & 0xf000) << 4 | number << 12 | (value & 0xfff);
    return at;
}

size_t probe_write(unsigned char *to, const struct name *block)
{
    enum { HAS_NEON = 1 << 12, HAS_32_DOUBLES = 1 << 19, LINK_REGISTER = 14 };
    uint32_t words[8] = {0xe92d4003}; /* push {r0, r1, lr} */
    uint32_t *at = write_constant(words + 1, 0, (uintptr_t)block);
    at = write_constant(at, LINK_REGISTER, (uintptr_t)lapse_probe_stub);
    at[0] = 0xe3a01000 | ((getauxval(AT_HWCAP) & (HAS_NEON | HAS_32_DOUBLES)) != 0); /* mov r1, # */
    at[1] = 0xe12fff3e;                                                              /* blx lr */
    at[2] = 0xe8bd4003; /* pop {r0, r1, lr} */
    memcpy(to, words, sizeof words);
    return sizeof words;
}

#endif
