/*
 * Shows when code without hooks returns, by putting a stub's address in place of the return
 * address. A stub stands for one return address for good, so it serves any thread or fiber any
 * number of times, and a call that never returns leaves nothing behind. They are in
 * return_stubs.inc.
 */
#ifndef LAPSE_ARCH_X86_64_RETURN_STUBS_H
#define LAPSE_ARCH_X86_64_RETURN_STUBS_H

#include "arch/x86_64/hooks.h"

enum { RETURN_STUBS = 1 << RETURN_STUB_BITS };

#pragma GCC visibility push(hidden)
extern const uint8_t lapse_return_stubs[RETURN_STUBS][RETURN_STUB_SIZE];
/* Where each stub leads, or 0 while it is free. */
extern uintptr_t lapse_stub_destinations[RETURN_STUBS];
#pragma GCC visibility pop

/* With one, the CPU would take a changed return address for an attack. */
static ALWAYS_INLINE bool has_shadow_stack(void)
{
    uintptr_t pointer = 0;
    __asm__ volatile("rdsspq %0" : "+r"(pointer)); /* which otherwise does nothing */
    return pointer != 0;
}

/* Returns 0 if the stubs have run out. */
static ALWAYS_INLINE uintptr_t stub_that_leads_to(uintptr_t destination)
{
    enum { PROBES = 32 };
    size_t first = destination * UINT64_C(0x9e3779b97f4a7c15) >> (64 - RETURN_STUB_BITS);
    for (size_t probe = 0; probe < PROBES; probe++) {
        size_t index = (first + probe) % RETURN_STUBS;
        uintptr_t known = load_acquire(&lapse_stub_destinations[index]);
        if (known == 0 && compare_and_swap(&lapse_stub_destinations[index], &known, destination))
            known = destination;
        if (known == destination)
            return (uintptr_t)lapse_return_stubs[index];
    }
    return 0;
}

/* Arranges for lapse_hook_land to be called each time that this call returns. */
static ALWAYS_INLINE bool return_through_stub(uintptr_t *slot)
{
    if (*slot - (uintptr_t)lapse_return_stubs < sizeof lapse_return_stubs)
        return true;
    uintptr_t stub = has_shadow_stack() ? 0 : stub_that_leads_to(*slot);
    if (stub != 0)
        *slot = stub;
    return stub != 0;
}

#endif
