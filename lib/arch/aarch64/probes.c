/* JIT probes for AArch64. They keep the 128-bit vector registers, but not SVE's longer ones. */
#include "arch/probes.h"

#ifdef PROBES_FOR_AARCH64

#include <string.h>

/* The block is in x0. The probe has saved that and x30, in 16 bytes. */
/* clang-format off */
__asm__(BEGIN_STUB
    "hint 34\n" /* bti c */
    "sub sp, sp, #688\n"
    "stp x29, x30, [sp]\n"
    ".irp r, 1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18\n"
    "str x\\r, [sp, #24 + 8 * \\r]\n"
    ".endr\n"
    "mrs x1, nzcv\n"
    "mrs x2, fpsr\n"
    "stp x1, x2, [sp, #16]\n"
    "add x1, sp, #176\n"
    "st1 {v0.2d-v3.2d}, [x1], #64\n"   "st1 {v4.2d-v7.2d}, [x1], #64\n"
    "st1 {v8.2d-v11.2d}, [x1], #64\n"  "st1 {v12.2d-v15.2d}, [x1], #64\n"
    "st1 {v16.2d-v19.2d}, [x1], #64\n" "st1 {v20.2d-v23.2d}, [x1], #64\n"
    "st1 {v24.2d-v27.2d}, [x1], #64\n" "st1 {v28.2d-v31.2d}, [x1], #64\n"
    "add x1, x1, #16\n"
    "bl lapse_probe_switch\n"
    "add x1, sp, #176\n"
    "ld1 {v0.2d-v3.2d}, [x1], #64\n"   "ld1 {v4.2d-v7.2d}, [x1], #64\n"
    "ld1 {v8.2d-v11.2d}, [x1], #64\n"  "ld1 {v12.2d-v15.2d}, [x1], #64\n"
    "ld1 {v16.2d-v19.2d}, [x1], #64\n" "ld1 {v20.2d-v23.2d}, [x1], #64\n"
    "ld1 {v24.2d-v27.2d}, [x1], #64\n" "ld1 {v28.2d-v31.2d}, [x1], #64\n"
    "ldp x1, x2, [sp, #16]\n"
    "msr nzcv, x1\n"
    "msr fpsr, x2\n"
    ".irp r, 1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18\n"
    "ldr x\\r, [sp, #24 + 8 * \\r]\n"
    ".endr\n"
    "ldp x29, x30, [sp]\n"
    "add sp, sp, #688\n"
    "ret\n"
    END_STUB);
/* clang-format on */

static uint32_t *write_constant(uint32_t *at, uint32_t number, uint64_t value)
{
    const uint32_t movz = 0xd2800000;
    const uint32_t movk = 0xf2800000;
    for (uint32_t part = 0; part < 4; part++)
        *at++ = (part ? movk : movz) | part << 21 | (uint32_t)(value >> 16 * part & 0xffff) << 5 |
                number;
    return at;
}

size_t probe_write(unsigned char *to, const struct name *block)
{
    uint32_t words[11] = {0xa9bf7be0}; /* stp x0, x30, [sp, #-16]! */
    uint32_t *at = write_constant(words + 1, 0, (uintptr_t)block);
    at = write_constant(at, 30, (uintptr_t)lapse_probe_stub);
    at[0] = 0xd63f03c0; /* blr x30 */
    at[1] = 0xa8c17be0; /* ldp x0, x30, [sp], #16 */
    memcpy(to, words, sizeof words);
    return sizeof words;
}

#endif
