/* The second tier of the hooks. It is compiled to use general registers only. */
#include "arch/x86_64/hooks.h"
#include "arch/x86_64/jumps.h"
#include "record/fast_functions.h"

static ALWAYS_INLINE struct recorder *quick_recorder(void)
{
    intptr_t offset = load_acquire(&lapse_hooks.tls_offset);
    struct recorder *recorder = NULL;
    if (offset != 0)
        __asm__ volatile("mov %%fs:(%1), %0" : "=r"(recorder) : "r"(offset));
    return recorder;
}

static ALWAYS_INLINE void go_general(uintptr_t code, uintptr_t slot, uintptr_t target)
{
    if (load_acquire(&lapse_hooks.module))
        lapse_call_keeping_vectors(code, slot, target);
}

void lapse_quick_enter(uintptr_t code, uintptr_t slot)
{
    struct recorder *recorder = quick_recorder();
    if (!recorder || !try_enter_function(recorder, lapse_hooks.module,
                                         (uint32_t)code + lapse_hooks.key_bias, code, slot))
        go_general(code, slot, HOOK_ENTERS);
}

static ALWAYS_INLINE void quick_leave(uintptr_t code, uintptr_t slot, uintptr_t target)
{
    struct recorder *recorder = quick_recorder();
    if (!recorder || !try_leave_function(recorder, code, slot, target))
        go_general(code, slot, target);
}

void lapse_quick_leave(uintptr_t slot)
{
    quick_leave(0, slot, HOOK_RETURNS);
}

void lapse_quick_leave_or_jump(const uint8_t *code, uintptr_t slot, const uintptr_t *registers)
{
    quick_leave((uintptr_t)code, slot, jump_target(code, registers));
}
