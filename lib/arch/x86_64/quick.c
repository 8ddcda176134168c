/* The second tier of the hooks. It is compiled to use general registers only. */
#include "arch/x86_64/hooks.h"
#include "arch/x86_64/return_stubs.h"
#include "record/fast_functions.h"

static ALWAYS_INLINE struct recorder *quick_recorder(void)
{
    intptr_t offset = load_acquire(&lapse_hooks.tls_offset);
    struct recorder *recorder = NULL;
    if (offset != 0)
        __asm__ volatile("mov %%fs:(%1), %0" : "=r"(recorder) : "r"(offset));
    return recorder;
}

static ALWAYS_INLINE void go_general(uintptr_t code, uintptr_t slot, enum hook_event event,
                                     uint64_t first_tick)
{
    if (load_acquire(&lapse_hooks.module))
        lapse_call_keeping_vectors(code, slot, event, first_tick);
}

static ALWAYS_INLINE uint64_t first_look(void)
{
    const struct recorder *recorder = quick_recorder();
    return recorder ? watched_word(recorder) : 0;
}

/* Only with the `tick` clock, and only after a tick, can the watched word be above the pass. */
static ALWAYS_INLINE void look_again(uintptr_t slot, uint64_t first_tick)
{
    const struct recorder *recorder = quick_recorder();
    if (recorder && UNLIKELY(watched_word(recorder) > load_relaxed(&recorder->pass)))
        go_general(0, slot, HOOK_FINISHES, first_tick);
}

void lapse_quick_finish(uintptr_t code, uintptr_t slot, uint64_t first_tick)
{
    (void)code;
    look_again(slot, first_tick);
}

void lapse_quick_enter(uintptr_t code, uintptr_t slot, uint64_t first_tick)
{
    struct recorder *recorder = quick_recorder();
    if (!recorder || !try_enter_function(recorder, (uint32_t)code + lapse_hooks.key_bias, slot))
        go_general(code, slot, HOOK_ENTERS, first_tick);
    look_again(slot, first_tick);
}

static ALWAYS_INLINE void quick_leave(uintptr_t slot, uint64_t first_tick)
{
    struct recorder *recorder = quick_recorder();
    if (!recorder || !try_leave_function(recorder, slot))
        go_general(0, slot, HOOK_RETURNS, first_tick);
}

static NEVER_INLINE void quick_land(uintptr_t slot, uint64_t first_tick)
{
    struct recorder *recorder = quick_recorder();
    if (!recorder || !try_land(recorder, slot))
        go_general(0, slot, HOOK_LANDS, first_tick);
}

void lapse_quick_land(uintptr_t slot)
{
    uint64_t first_tick = first_look();
    quick_land(slot, first_tick);
    look_again(slot, first_tick);
}

void lapse_quick_watch_return(uintptr_t slot)
{
    uint64_t first_tick = first_look();
    return_through_stub((uintptr_t *)slot);
    look_again(slot, first_tick);
}

void lapse_quick_switch_stacks(uintptr_t slot)
{
    go_general(0, slot, HOOK_SWITCHES_STACKS, 0);
}

/* Of a call or a jump that has a distance of 32 bits. */
static ALWAYS_INLINE const uint8_t *target_of(const uint8_t *instruction)
{
    int32_t distance;
    __builtin_memcpy(&distance, instruction + 1, sizeof distance);
    return instruction + 1 + sizeof distance + distance;
}

/* Most tail calls are of this plain kind, and use up no stub. */
static ALWAYS_INLINE bool jumps_to_hooked_function(const uint8_t *code)
{
    uint32_t start;
    if (*code != OPCODE_JUMP)
        return false;
    code = target_of(code);
    __builtin_memcpy(&start, code, sizeof start);
    code += start == ENDBR64 ? sizeof start : 0;
    return *code == OPCODE_CALL && (uintptr_t)target_of(code) == (uintptr_t)__lapse_enter__;
}

static ALWAYS_INLINE void quick_jump(const uint8_t *code, uintptr_t slot, uint64_t first_tick)
{
    struct recorder *recorder = quick_recorder();
    uintptr_t caller = *(const uintptr_t *)slot;
    if (recorder && try_skip_jump(recorder, slot))
        return;
    /* If nothing will tell of the target's return, the function had better end here. */
    if (!jumps_to_hooked_function(code) && !return_through_stub((uintptr_t *)slot))
        quick_land(slot, first_tick);
    else if (!recorder || !try_note_jump(recorder, slot, caller))
        go_general(caller, slot, HOOK_JUMPS, first_tick);
}

void lapse_quick_leave_or_jump(const uint8_t *code, uintptr_t slot, uint64_t first_tick)
{
    if (*code == OPCODE_RETURN)
        quick_leave(slot, first_tick);
    else
        quick_jump(code, slot, first_tick);
    look_again(slot, first_tick);
}
