/*
 * The compiler hooks on x86-64. They run where arguments and results are still in registers, in
 * three tiers, each of which saves more of them: entry.S, quick.c and general.c.
 */
#ifndef LAPSE_ARCH_X86_64_HOOKS_H
#define LAPSE_ARCH_X86_64_HOOKS_H

#include "arch/x86_64/offsets.h"
#include "record/functions.h"

#pragma GCC visibility push(hidden)

/* All zero until the module's first constructor. Calls before that are not recorded. */
struct hook_state {
    intptr_t tls_offset; /* of this_recorder; 0 if it differs from thread to thread */
    uint32_t key_bias;   /* from an address in the module to its key */
    uint32_t xsave_size; /* 0 if the CPU has only fxsave */
    uintptr_t base;
    const struct module *module;
};

extern struct hook_state lapse_hooks;

/* `code` is the hook's return address. `registers` are in the order of their encoding. */
void lapse_quick_enter(uintptr_t code, uintptr_t slot);
void lapse_quick_leave(uintptr_t slot);
void lapse_quick_leave_or_jump(const uint8_t *code, uintptr_t slot, const uintptr_t *registers);

typedef void general_hook(uintptr_t code, uintptr_t slot);
general_hook lapse_general_enter, lapse_general_leave, lapse_general_jump;
void lapse_call_keeping_vectors(uintptr_t code, uintptr_t slot, general_hook *hook);

#pragma GCC visibility pop

#define CHECK_FIGURE(figure, value) __extension__ _Static_assert((figure) == (value), #figure)
#define CHECK_OFFSET(figure, type, field) CHECK_FIGURE(figure, offsetof(struct type, field))
CHECK_OFFSET(HOOKS_TLS_OFFSET, hook_state, tls_offset);
CHECK_OFFSET(HOOKS_KEY_BIAS, hook_state, key_bias);
CHECK_OFFSET(HOOKS_XSAVE_SIZE, hook_state, xsave_size);
CHECK_OFFSET(RECORDER_PASS, recorder, pass);
CHECK_OFFSET(RECORDER_UNFORKED, recorder, unforked);
CHECK_OFFSET(RECORDER_BASE, recorder, base);
CHECK_OFFSET(RECORDER_THREAD, recorder, thread);
CHECK_OFFSET(RECORDER_TABLE, recorder, table);
CHECK_OFFSET(RECORDER_TABLE_MASK, recorder, table_mask);
CHECK_OFFSET(RECORDER_STACK_LAST, recorder, stack_last);
CHECK_OFFSET(RECORDER_JUMP_TARGET, recorder, jump_target);
CHECK_OFFSET(RECORDER_JUMP_RETURN, recorder, jump_return);
CHECK_OFFSET(THREAD_TOP, thread_record, shared.top);
CHECK_OFFSET(ZONE_STEP, region_open_zone, step_and_flags);
CHECK_OFFSET(ZONE_ADDRESS, region_open_zone, address);
CHECK_FIGURE(ZONE_SIZE, sizeof(struct region_open_zone));
CHECK_OFFSET(STEP_CALLS, region_step, calls);
CHECK_OFFSET(STEP_TALLY, region_step, tally);
CHECK_OFFSET(STEP_FLAGS, region_step, flags);
CHECK_OFFSET(STEP_NODE, region_step, node);
CHECK_OFFSET(STEP_CHAIN, region_step, chain);
CHECK_OFFSET(TALLY_MAX_REENTRIES, region_tally, max_reentries);
CHECK_OFFSET(TALLY_REENTRIES, region_tally, reentries);
CHECK_FIGURE(FLAGS_OF_CALL, OPEN_FUNCTION | OPEN_UNSTAMPED);
CHECK_FIGURE(FLAG_OF_REENTRY, OPEN_REENTRY);
CHECK_FIGURE(FLAG_OF_JUMP, OPEN_JUMPED_TO);
CHECK_FIGURE(LONGEST_WAY_TO_HOOK, FUNCTION_START_SIZE);
CHECK_FIGURE(FLAG_OF_ECHO, STEP_ECHO);

#endif
