/* The hooks' use of the hot path. It is compiled to use general registers only. */
#include "arch/x86_64/hooks.h"
#include "arch/x86_64/return_stubs.h"
#include "record/events/hot_functions.h"

/* In the two functions that entry.S calls first. The hook's return address lies just below it. */
#define HOOKED_SLOT() (CALLER_STACK() + (HOOK_PUSHES + 1) * sizeof(uintptr_t))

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

bool lapse_hook_enter(struct recorder *recorder, uint64_t first_tick)
{
    uintptr_t slot = HOOKED_SLOT();
    uint32_t key = (uint32_t)((const uintptr_t *)slot)[-1] + lapse_hooks.key_bias;
    if (UNLIKELY(recorder->hot_clock == HOT_CLOCK_OFF))
        return first_tick == recorder->hot_while;
    return hot_start_at(recorder, first_tick, slot) &&
           hot_finish(recorder, hot_enter_function(recorder, key, slot));
}

bool lapse_hook_leave(struct recorder *recorder, uint64_t first_tick)
{
    uintptr_t slot = HOOKED_SLOT();
    const uint8_t *code = ((const uint8_t *const *)slot)[-1];
    if (!hot_start_at(recorder, first_tick, slot))
        return false;
    if (UNLIKELY(recorder->hot_clock == HOT_CLOCK_OFF))
        return hot_finish(recorder, hot_skip_return(recorder, slot));
    if (LIKELY(*code == OPCODE_RETURN))
        return hot_finish(recorder, hot_leave_function(recorder, slot));
    return hot_finish(recorder, jumps_to_hooked_function(code) &&
                                    hot_note_jump(recorder, slot, *(const uintptr_t *)slot));
}

static ALWAYS_INLINE struct recorder *recorder_if_at_hand(void)
{
    intptr_t offset = load_acquire(&lapse_hooks.tls_offset);
    struct recorder *recorder = NULL;
    if (offset != 0)
        __asm__ volatile("mov %%fs:(%1), %0" : "=r"(recorder) : "r"(offset));
    return recorder;
}

/* Returns NULL if the event must take the general path. */
static struct recorder *start_hot_event(uintptr_t slot)
{
    struct recorder *recorder = recorder_if_at_hand();
    return recorder && hot_start(recorder, slot) ? recorder : NULL;
}

static void go_general(uintptr_t code, uintptr_t slot, enum hook_event event, uint64_t first_tick)
{
    if (load_acquire(&lapse_hooks.module))
        lapse_call_keeping_vectors(code, slot, event, first_tick);
}

static uint64_t first_look(void)
{
    const struct recorder *recorder = recorder_if_at_hand();
    return recorder ? watched_word(recorder) : 0;
}

void lapse_hook_finish(uintptr_t code, uintptr_t slot, uint64_t first_tick)
{
    const struct recorder *recorder = recorder_if_at_hand();
    if (recorder && UNLIKELY(watched_word(recorder) > load_relaxed(&recorder->hot_while)))
        go_general(code, slot, HOOK_FINISHES, first_tick);
}

void lapse_hook_enter_unusually(uintptr_t code, uintptr_t slot, uint64_t first_tick)
{
    struct recorder *recorder = start_hot_event(slot);
    uint32_t key = (uint32_t)code + lapse_hooks.key_bias;
    if (!recorder || !hot_finish(recorder, hot_replace_function(recorder, key, slot)))
        go_general(code, slot, HOOK_ENTERS, first_tick);
    lapse_hook_finish(code, slot, first_tick);
}

static void land(uintptr_t slot, uint64_t first_tick)
{
    struct recorder *recorder = start_hot_event(slot);
    if (!recorder || !hot_finish(recorder, hot_leave_function(recorder, slot)))
        go_general(0, slot, HOOK_LANDS, first_tick);
}

static void jump(const uint8_t *code, uintptr_t slot, uint64_t first_tick)
{
    uintptr_t caller = *(const uintptr_t *)slot;
    /* If nothing will tell of the target's return, the function had better end here. */
    if (!jumps_to_hooked_function(code) && !return_through_stub((uintptr_t *)slot)) {
        land(slot, first_tick);
        return;
    }
    struct recorder *recorder = start_hot_event(slot);
    if (!recorder || !hot_finish(recorder, hot_note_jump(recorder, slot, caller)))
        go_general(caller, slot, HOOK_JUMPS, first_tick);
}

void lapse_hook_leave_unusually(const uint8_t *code, uintptr_t slot, uint64_t first_tick)
{
    if (*code == OPCODE_RETURN)
        go_general(0, slot, HOOK_RETURNS, first_tick);
    else
        jump(code, slot, first_tick);
    lapse_hook_finish(0, slot, first_tick);
}

void lapse_hook_land(uintptr_t slot)
{
    uint64_t first_tick = first_look();
    land(slot, first_tick);
    lapse_hook_finish(0, slot, first_tick);
}

void lapse_hook_watch_return(uintptr_t slot)
{
    uint64_t first_tick = first_look();
    return_through_stub((uintptr_t *)slot);
    lapse_hook_finish(0, slot, first_tick);
}

void lapse_hook_switch_stacks(uintptr_t slot)
{
    go_general(0, slot, HOOK_SWITCHES_STACKS, 0);
}
