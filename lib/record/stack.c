#include "record/stack.h"

#include "record/durations.h"
#include "record/steps.h"
#include "record/warnings.h"

#include <string.h>

enum { FIRST_STACK_SIZE = 16 * sizeof(struct region_open_zone) };

static struct region_open_zone *root_zone(const struct recorder *recorder)
{
    return REGION_AT(region_open_zone, recorder->base, recorder->thread->stack);
}

static struct name *name_of_open_zone(const struct recorder *recorder,
                                      const struct region_open_zone *zone)
{
    return (struct name *)(uintptr_t)tally_of(recorder, step_at(recorder, zone->step))->name;
}

static void adopt_stack(struct recorder *recorder, uint32_t stack, uint32_t size, uint32_t top)
{
    struct thread_record *thread = recorder->thread;
    thread->stack = stack;
    thread->stack_last = stack + size - (uint32_t)sizeof(struct region_open_zone);
    recorder->stack_last = thread->stack_last;
    store_release(&thread->shared.top, top);
}

bool stack_create(struct recorder *recorder, uint32_t root_step)
{
    uint32_t stack = recorder_allocate(recorder, FIRST_STACK_SIZE, ROOM_FOR_ESSENTIALS);
    if (stack == 0)
        return false;
    *REGION_AT(region_open_zone, recorder->base, stack) =
        (struct region_open_zone){.step = root_step, .flags = OPEN_ROOT, .address = UINT64_MAX};
    adopt_stack(recorder, stack, FIRST_STACK_SIZE, stack);
    return true;
}

bool stack_reserve(struct recorder *recorder)
{
    struct thread_record *thread = recorder->thread;
    if (thread->shared.top != thread->stack_last)
        return true;
    uint32_t used = thread->shared.top - thread->stack;
    uint64_t size = used + sizeof(struct region_open_zone);
    uint32_t stack = recorder_allocate(recorder, 2 * size, ROOM_FOR_ESSENTIALS);
    if (stack == 0)
        return false;
    struct os_shield shield;
    os_raise_shield(&shield);
    memcpy(recorder->base + stack, root_zone(recorder), (size_t)size);
    adopt_stack(recorder, stack, (uint32_t)(2 * size), stack + used);
    os_lower_shield(&shield);
    return true;
}

void stack_close_through(struct recorder *recorder, const struct region_open_zone *outermost,
                         uint64_t now)
{
    for (struct region_open_zone *zone = innermost_zone(recorder); zone >= outermost; zone--) {
        if (zone != outermost && (zone->flags & OPEN_BEGUN))
            warn_for_thread(recorder, WARNING_MISSING_END, name_of_open_zone(recorder, zone),
                            (struct name *)(uintptr_t)~zone->address);
        if (!(zone->flags & OPEN_UNTIMED))
            durations_count(recorder, tally_of(recorder, step_at(recorder, zone->step)),
                            now - zone->start_ticks);
        stack_pop(recorder);
    }
}

struct region_open_zone *stack_find_scope(const struct recorder *recorder, uintptr_t scope)
{
    for (struct region_open_zone *zone = innermost_zone(recorder); !(zone->flags & OPEN_ROOT); zone--)
        if (zone->address == scope)
            return zone;
    return NULL;
}

/* Zones further apart than this are taken to be on different stacks. */
enum { LARGEST_STACK_FRAME = 256 * 1024, ZONES_TO_LOOK_PAST = 64 };

/* A sanitizer or a coroutine keeps variables elsewhere, where their address tells nothing. */
static bool variable_is_on_stack(const struct region_open_zone *zone)
{
    return (uint32_t)zone->address - zone->stack_pointer < LARGEST_STACK_FRAME;
}

/* A living variable is never below the stack pointer, and never shares its address. */
struct region_open_zone *stack_find_abandoned(const struct recorder *recorder,
                                              uintptr_t stack_pointer, uintptr_t new_scope)
{
    struct region_open_zone *found = NULL;
    int patience = ZONES_TO_LOOK_PAST;
    for (struct region_open_zone *zone = innermost_zone(recorder);
         !(zone->flags & OPEN_ROOT) && patience > 0; zone--) {
        bool is_below = zone->address < stack_pointer && variable_is_on_stack(zone);
        if (zone->address == new_scope || (is_below && stack_pointer - zone->address < LARGEST_STACK_FRAME))
            found = zone;
        else if (is_below)
            continue;
        else if (!(zone->flags & OPEN_BEGUN) && (int32_t)(zone->stack_pointer - (uint32_t)stack_pointer) > 0)
            break;
        else
            patience--;
    }
    return found && (found->address == new_scope || !os_on_signal_stack()) ? found : NULL;
}

void stack_empty(struct recorder *recorder)
{
    while (!(innermost_zone(recorder)->flags & OPEN_ROOT))
        stack_pop(recorder);
    root_zone(recorder)->skipped_begins = 0;
}

void stack_recount_reentries(struct recorder *recorder)
{
    for (uint32_t step = recorder->thread->shared.first_step; step != 0; step = step_at(recorder, step)->next)
        if (step_at(recorder, step)->flags & STEP_OVERFLOW)
            tally_of(recorder, step_at(recorder, step))->reentries = 0;
    for (struct region_open_zone *zone = innermost_zone(recorder); !(zone->flags & OPEN_ROOT); zone--)
        if (zone->flags & OPEN_REENTRY)
            count_reentry(recorder, step_at(recorder, zone->step));
}

void stack_restart(struct recorder *recorder, uint64_t now)
{
    for (struct region_open_zone *zone = innermost_zone(recorder); !(zone->flags & OPEN_ROOT); zone--) {
        store_relaxed(&zone->start_ticks, now);
        store_relaxed(&zone->flags, zone->flags | OPEN_UNTIMED);
    }
    stack_recount_reentries(recorder);
}

struct saved_zone {
    struct name *name;
    struct zone_handle handle;
    uint64_t open_ticks;
    uint32_t skipped_begins;
};

struct saved_stack {
    size_t size;
    size_t count;
    struct saved_zone zones[]; /* the root first */
};

bool stack_save(struct recorder *recorder)
{
    const struct region_open_zone *zones = root_zone(recorder);
    size_t count = (size_t)(innermost_zone(recorder) - zones) + 1;
    size_t size = sizeof(struct saved_stack) + count * sizeof(struct saved_zone);
    struct saved_stack *saved = os_private_memory(size);
    if (!saved)
        return false;
    *saved = (struct saved_stack){size, count};
    for (size_t i = 0; i < count; i++)
        saved->zones[i] = (struct saved_zone){
            i > 0 ? name_of_open_zone(recorder, &zones[i]) : NULL,
            {zones[i].address, zones[i].stack_pointer, zones[i].flags & (OPEN_BEGUN | OPEN_UNTIMED)},
            recorder->thread->shared.last_ticks - zones[i].start_ticks,
            zones[i].skipped_begins};
    recorder->saved_stack = saved;
    return true;
}

void stack_reopen(struct recorder *recorder, uint64_t now, bool restarts)
{
    const struct saved_stack *saved = recorder->saved_stack;
    for (size_t i = 0; i < saved->count; i++) {
        struct saved_zone zone = saved->zones[i];
        zone.handle.flags |= restarts ? OPEN_UNTIMED : 0;
        if (zone.name && stack_reserve(recorder))
            stack_push(recorder, steps_resolve(recorder, zone.name), zone.handle,
                       restarts ? now : now - zone.open_ticks);
        else if (zone.handle.flags & OPEN_BEGUN)
            zone.skipped_begins++;
        innermost_zone(recorder)->skipped_begins += zone.skipped_begins;
    }
    stack_discard_saved(recorder);
}

void stack_discard_saved(struct recorder *recorder)
{
    if (recorder->saved_stack)
        os_release_memory(recorder->saved_stack, recorder->saved_stack->size);
    recorder->saved_stack = NULL;
}
