/*
 * The compiler hooks on x86-64. They run where arguments and results are still in registers.
 * entry.S calls hot.c, which uses no vector register; those are saved only for general.c.
 */
#ifndef LAPSE_ARCH_X86_64_HOOKS_H
#define LAPSE_ARCH_X86_64_HOOKS_H

#include "arch/x86_64/offsets.h"
#include "record/events/functions.h"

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

enum { OPCODE_RETURN = 0xc3, OPCODE_CALL = 0xe8, OPCODE_JUMP = 0xe9 };
#define ENDBR64 0xfa1e0ff3

void __lapse_enter__(void);

/* The usual cases, for entry.S. `first_tick` is as in functions.h. */
#ifndef __SSE__
#define KEEPS_REGISTERS __attribute__((no_caller_saved_registers))
KEEPS_REGISTERS bool lapse_hook_enter(struct recorder *recorder, uint64_t first_tick);
KEEPS_REGISTERS bool lapse_hook_leave(struct recorder *recorder, uint64_t first_tick);
#endif
/* The others. `code` is the hook's return address. */
void lapse_hook_enter_unusually(uintptr_t code, uintptr_t slot, uint64_t first_tick);
void lapse_hook_leave_unusually(const uint8_t *code, uintptr_t slot, uint64_t first_tick);
/* For a hook that has done its work, and then met a tick. */
void lapse_hook_finish(uintptr_t code, uintptr_t slot, uint64_t first_tick);

/* For landings.S and the return stubs. The slot is that of a call to code without hooks. */
void lapse_hook_watch_return(uintptr_t slot);
void lapse_hook_land(uintptr_t slot);
void lapse_hook_switch_stacks(uintptr_t slot);

enum hook_event {
    HOOK_ENTERS,
    HOOK_RETURNS,
    HOOK_JUMPS,
    HOOK_LANDS,
    HOOK_SWITCHES_STACKS,
    HOOK_FINISHES
};

/* The first calls the second. `code` is a hook's return address, or for a jump the caller's. */
void lapse_call_keeping_vectors(uintptr_t code, uintptr_t slot, enum hook_event event,
                                uint64_t first_tick);
void lapse_general_hook(uintptr_t code, uintptr_t slot, enum hook_event event, uint64_t first_tick);

#pragma GCC visibility pop

CHECK_OFFSET(HOOKS_TLS_OFFSET, hook_state, tls_offset);
CHECK_OFFSET(HOOKS_XSAVE_SIZE, hook_state, xsave_size);

#endif
