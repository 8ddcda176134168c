/*
 * lapse for JITs and emulators: each block of generated code is a zone.
 *
 *     lapse_block *block = lapse_jit_register(NULL, guest_pc, NULL, 0);
 *     unsigned char *start = at;
 *     at += lapse_jit_emit_enter(at, end - at, block);
 *     ... the block's own code ...
 *     at += lapse_jit_emit_exit(at, end - at);    only on the ways back to the dispatcher
 *     lapse_jit_set_code(block, start, at - start);
 *
 * Entering a block ends the one before it, so a jump from block to block needs no exit probe.
 * Any thread may call these functions. A NULL block is allowed, and is not recorded.
 *
 * SPDX-License-Identifier: MIT
 */
#ifndef LAPSE_JIT_H
#define LAPSE_JIT_H

#include "lapse.h"

/* No probe is longer, in any release. */
#define LAPSE_JIT_PROBE_MAX 128

typedef struct lapse_block lapse_block;

#if LAPSE_ENABLED

#ifdef __cplusplus
extern "C" {
#endif

/*
 * Counts one compilation of the block with this name and guest address; its figures add up over
 * all of them. The name is copied, and NULL names it after the address. If the size of the code is
 * not known yet, give 0 and call lapse_jit_set_code later. The result lives as long as the process.
 */
LAPSE_API lapse_block *lapse_jit_register(const char *name, uint64_t guest_address,
                                          const void *code, size_t size);

/* Where the block's code runs, for reports and for perf's map file. */
LAPSE_API void lapse_jit_set_code(lapse_block *block, const void *code, size_t size);

/* Says that the block's code is gone, and its memory free for another. Its figures stay. */
LAPSE_API void lapse_jit_retire(lapse_block *block);

/*
 * Write a probe for this CPU (x86-64, AArch64, or ARMv7 in ARM state), and return its length. That
 * is 0 if it does not fit in `room`, or if this platform has no probes. A probe may be moved, keeps
 * every register and the flags, and needs the stack pointer to be that of a real stack.
 */
LAPSE_API size_t lapse_jit_emit_enter(void *to, size_t room, lapse_block *block);
LAPSE_API size_t lapse_jit_emit_exit(void *to, size_t room);

/* What the probes do, as plain functions: for interpreters, dispatchers and other platforms. */
LAPSE_API void lapse_jit_enter(lapse_block *block);
LAPSE_API void lapse_jit_exit(void);

/* From now on, also lists blocks in /tmp/perf-PID.map, as LAPSE_PERF_MAP=1 does. Linux only. */
LAPSE_API void lapse_jit_write_perf_map(void);

#ifdef __cplusplus
}
#endif

#else /* !LAPSE_ENABLED */

LAPSE_STUB_ lapse_block *lapse_jit_register(const char *name, uint64_t guest_address,
                                            const void *code, size_t size)
{
    LAPSE_IGNORE_BOTH_(name, guest_address);
    LAPSE_IGNORE_BOTH_(code, size);
    return LAPSE_NULL_;
}

LAPSE_STUB_ void lapse_jit_set_code(lapse_block *block, const void *code, size_t size)
{
    LAPSE_IGNORE_(block);
    LAPSE_IGNORE_BOTH_(code, size);
}

LAPSE_STUB_ void lapse_jit_retire(lapse_block *block)
{
    LAPSE_IGNORE_(block);
}

LAPSE_STUB_ size_t lapse_jit_emit_enter(void *to, size_t room, lapse_block *block)
{
    LAPSE_IGNORE_BOTH_(to, room);
    LAPSE_IGNORE_(block);
    return 0;
}

LAPSE_STUB_ size_t lapse_jit_emit_exit(void *to, size_t room)
{
    LAPSE_IGNORE_BOTH_(to, room);
    return 0;
}

LAPSE_STUB_ void lapse_jit_enter(lapse_block *block)
{
    LAPSE_IGNORE_(block);
}

LAPSE_STUB_ void lapse_jit_exit(void)
{
}

LAPSE_STUB_ void lapse_jit_write_perf_map(void)
{
}

#endif /* LAPSE_ENABLED */
#endif /* LAPSE_JIT_H */
