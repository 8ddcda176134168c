#include "count/code.h"

#include "agent/system.h"
#include "count/counters.h"

#include <string.h>
#include <sys/mman.h>

enum { PAGE = 4096, WRITABLE_CODE = PROT_READ | PROT_WRITE | PROT_EXEC };

/* It stays executable all the while, so a system that forbids changed code refuses at the start. */
static bool protect(uint64_t start, uint64_t end, uint32_t protection)
{
    start -= start % PAGE;
    return SYSTEM_CALL(SYS_mprotect, start, end - start, protection) == 0;
}

static void add_to(uint8_t *bytes, uint64_t amount)
{
    uint32_t value;
    __builtin_memcpy(&value, bytes, sizeof value);
    value += (uint32_t)amount;
    __builtin_memcpy(bytes, &value, sizeof value);
}

static size_t stubs_size(const struct plan *plan)
{
    return round_up_to(plan->parts[PLAN_STUBS].count, PAGE);
}

static bool try_place(struct applied_plan *applied, uint64_t hint)
{
    size_t size = stubs_size(applied->plan);
    long place =
        SYSTEM_CALL(SYS_mmap, hint, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1);
    if (place < 0)
        return false;
    applied->stubs = (uint64_t)place;
    if (larger_of(applied->stubs + size, applied->bias + applied->plan->end) -
            smaller_of(applied->stubs, applied->bias + applied->plan->start) <
        INT32_MAX)
        return true;
    SYSTEM_CALL(SYS_munmap, place, size);
    return false;
}

/* Below the binary if possible, and otherwise far above it, since the heap grows from its end. */
static bool place_stubs(struct applied_plan *applied)
{
    enum { LOWEST = 1 << 20, STRIDE = 32 << 20, FARTHEST = 0x7e000000 };
    uint64_t size = stubs_size(applied->plan) + PAGE;
    uint64_t start = applied->bias + applied->plan->start;
    for (uint64_t below = size; below < FARTHEST && below + LOWEST < start; below += STRIDE)
        if (try_place(applied, start - below))
            return true;
    for (uint64_t above = FARTHEST; above > size + STRIDE; above -= STRIDE)
        if (try_place(applied, start + above - size))
            return true;
    return false;
}

static bool write_stubs(struct applied_plan applied, uint32_t first_counter)
{
    const struct plan *plan = applied.plan;
    const uint32_t *links = plan_part(plan, PLAN_LINKS);
    const uint64_t amounts[LINK_KINDS] = {[LINK_DISTANCE] = applied.bias - applied.stubs,
                                          [LINK_COUNTER] = first_counter * sizeof(uint64_t),
                                          [LINK_THREAD] = (uint64_t)counters_thread_offset()};
    uint8_t *stubs = (uint8_t *)applied.stubs;
    /* All at once is several times faster than a fault for each page. */
    SYSTEM_CALL(SYS_madvise, stubs, stubs_size(plan), MADV_POPULATE_WRITE);
    memcpy(stubs, plan_part(plan, PLAN_STUBS), plan->parts[PLAN_STUBS].count);
    *(void (**)(void))stubs = counters_take_entry;
    for (uint32_t i = 0; i < plan->parts[PLAN_LINKS].count; i++) {
        uint8_t *place = stubs + links[i] / LINK_KINDS;
        if (links[i] % LINK_KINDS == LINK_ADDRESS)
            *(uint64_t *)place += applied.bias;
        else
            add_to(place, amounts[links[i] % LINK_KINDS]);
    }
    return protect(applied.stubs, applied.stubs + stubs_size(plan), PROT_READ | PROT_EXEC);
}

/* A debugger or a tracer may have put a breakpoint there, or the file may have been replaced. */
static bool is_as_planned(struct applied_plan applied)
{
    const struct patch *patches = plan_part(applied.plan, PLAN_PATCHES);
    uint8_t difference = 0;
    for (uint32_t i = 0; i < applied.plan->parts[PLAN_PATCHES].count; i++) {
        const uint8_t *code = (const uint8_t *)(applied.bias + patches[i].address);
        for (size_t at = 0; at < patches[i].size; at++)
            difference |= code[at] ^ patches[i].before[at];
    }
    return difference == 0;
}

static void write_patches(struct applied_plan applied)
{
    const struct patch *patches = plan_part(applied.plan, PLAN_PATCHES);
    for (uint32_t i = 0; i < applied.plan->parts[PLAN_PATCHES].count; i++) {
        uint8_t *code = (uint8_t *)(applied.bias + patches[i].address);
        for (size_t at = 0; at < patches[i].size; at++)
            code[at] = patches[i].after[at];
        if (patches[i].leads_to_stub)
            add_to(code + patches[i].size - sizeof(int32_t), applied.stubs - applied.bias);
    }
}

static bool protect_segments(struct applied_plan applied, bool for_writing)
{
    const struct segment *segments = plan_part(applied.plan, PLAN_SEGMENTS);
    bool succeeded = true;
    for (uint32_t i = 0; i < applied.plan->parts[PLAN_SEGMENTS].count; i++) {
        uint64_t start = applied.bias + segments[i].start;
        uint64_t end = applied.bias + segments[i].end;
        succeeded &= protect(start, end, for_writing ? WRITABLE_CODE : segments[i].protection);
        if (for_writing && succeeded)
            SYSTEM_CALL(SYS_madvise, start - start % PAGE, end - start, MADV_POPULATE_WRITE);
    }
    return succeeded;
}

bool code_apply(struct applied_plan *applied, uint32_t first_counter)
{
    if (!place_stubs(applied)) {
        applied->stubs = 0;
        return false;
    }
    if (!write_stubs(*applied, first_counter))
        return false;
    bool is_safe = protect_segments(*applied, true) && is_as_planned(*applied);
    if (is_safe)
        write_patches(*applied);
    protect_segments(*applied, false);
    /* Little of the plan is needed again. */
    SYSTEM_CALL(SYS_madvise, applied->plan, applied->plan->size, MADV_DONTNEED);
    return is_safe;
}

void code_release(struct applied_plan applied)
{
    if (applied.stubs != 0)
        SYSTEM_CALL(SYS_munmap, applied.stubs, stubs_size(applied.plan));
    SYSTEM_CALL(SYS_munmap, applied.plan, applied.plan->size);
}

bool code_divert(uint8_t *code, size_t size, uint8_t opcode, void (*target)(void))
{
    uint64_t start = (uintptr_t)code;
    int64_t distance = (int64_t)((uintptr_t)target - (start + JUMP_SIZE));
    if (distance != (int32_t)distance || !protect(start, start + size, WRITABLE_CODE))
        return false;
    memset(code, OPCODE_NOP, size);
    code[0] = opcode;
    memcpy(code + 1, &distance, sizeof(int32_t));
    protect(start, start + size, PROT_READ | PROT_EXEC);
    return true;
}
