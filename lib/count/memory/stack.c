#include "count/memory/stack.h"

#include "agent/system.h"
#include "count/memory/writer.h"

/* The kernel maps nothing else so near to the first thread's stack. */
enum { PAGE = 4096, LARGEST_STACK = 120 << 20 };

static uintptr_t top_of_first;
static __thread struct {
    uintptr_t lowest; /* that is known to be readable */
    bool has_met_guard;
} probed __attribute__((tls_model("initial-exec")));

void stack_start(uintptr_t first_top)
{
    top_of_first = first_top;
}

/* glibc keeps a thread's own record just above its stack, and a guard page below. */
uintptr_t stack_top(uintptr_t address)
{
    uintptr_t top = thread_pointer();
    if (top_of_first - address < LARGEST_STACK)
        return top_of_first;
    if (top - address >= LARGEST_STACK)
        return 0;
    if (probed.lowest == 0)
        probed.lowest = top - top % PAGE;
    while (probed.lowest > address && !probed.has_met_guard) {
        probed.has_met_guard = is_unreadable((const void *)(probed.lowest - PAGE));
        probed.lowest -= probed.has_met_guard ? 0 : PAGE;
    }
    return probed.lowest <= address ? top : 0;
}

size_t stack_walk(const struct entry_registers *from, uintptr_t top, uint64_t *calls, size_t most)
{
    enum { WORD = sizeof(uint64_t) };
    const struct step_slot *steps = allocation_log->steps;
    uint64_t address = from->instruction;
    uint64_t stack = from->stack;
    uint64_t frame = from->frame;
    for (size_t count = 0;; count++) {
        uint64_t key = step_key((uint32_t)from->layout, address);
        union step_rule rule = {.word = load_relaxed(&steps[step_place(key)].rule)};
        if ((load_relaxed(&steps[step_place(key)].key_xor_rule) ^ rule.word) != key)
            return 0;
        if (count < most)
            calls[count] = address;
        if (rule.kind == STEP_NOWHERE)
            return count + 1;
        uint64_t base = (rule.kind == STEP_FROM_FRAME_POINTER ? frame : stack) +
                        (uint64_t)(int64_t)rule.base_offset;
        uint64_t saved = base + (uint64_t)(int64_t)rule.frame_saved_at;
        if (base > top || base < stack + WORD || saved < stack || saved > base)
            return 0;
        if (saved != base)
            frame = *(const uint64_t *)saved;
        address = *(const uint64_t *)(base - WORD);
        stack = base;
    }
}
