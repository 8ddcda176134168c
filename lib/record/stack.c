#include "record/stack.h"

#include "record/durations.h"
#include "record/echo.h"
#include "record/steps.h"
#include "record/timeline.h"
#include "record/warnings.h"

#include <stdlib.h>
#include <string.h>

enum { FIRST_STACK_SIZE = 24 * sizeof(struct region_open_zone) };

/* The flags that a zone keeps when it is opened again in another place. */
#define LASTING_FLAGS (OPEN_BEGUN | OPEN_UNTIMED | OPEN_CODE | OPEN_JUMPED_TO | OPEN_HAS_JUMPED)

static struct region_open_zone *root_zone(const struct recorder *recorder)
{
    return REGION_AT(region_open_zone, recorder->base, recorder->thread->stack);
}

static struct name *name_of_open_zone(const struct recorder *recorder,
                                      const struct region_open_zone *zone)
{
    return (struct name *)(uintptr_t)tally_of(recorder, step_at(recorder, open_step(zone)))->name;
}

struct name *stack_innermost_name(const struct recorder *recorder)
{
    const struct region_open_zone *zone = innermost_zone(recorder);
    return open_flags(zone) & OPEN_ROOT ? NULL : name_of_open_zone(recorder, zone);
}

static void adopt_stack(struct recorder *recorder, uint32_t stack, uint32_t size, uint32_t top)
{
    struct thread_record *thread = recorder->thread;
    thread->stack = stack;
    /* One entry stays zero, as the fast path looks above the top. */
    thread->stack_last = stack + size - 2 * (uint32_t)sizeof(struct region_open_zone);
    recorder->stack_last = thread->stack_last;
    store_release(&thread->shared.top, top);
}

bool stack_create(struct recorder *recorder, uint32_t root_step)
{
    uint32_t stack = recorder_allocate(recorder, FIRST_STACK_SIZE, ROOM_FOR_ESSENTIALS);
    if (stack == 0)
        return false;
    *REGION_AT(region_open_zone, recorder->base, stack) = (struct region_open_zone){
        .step_and_flags = (uint64_t)OPEN_ROOT << 32 | root_step, .address = UINT64_MAX};
    adopt_stack(recorder, stack, FIRST_STACK_SIZE, stack);
    return true;
}

bool stack_reserve(struct recorder *recorder)
{
    struct thread_record *thread = recorder->thread;
    if (thread->shared.top != thread->stack_last)
        return true;
    uint32_t used = thread->shared.top - thread->stack;
    uint64_t size = used + 2 * sizeof(struct region_open_zone);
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

static void count_reentry(const struct recorder *recorder, const struct region_step *step)
{
    struct region_tally *tally = tally_of(recorder, step);
    /* Under (overflow), a zone's first entry looks like any other. */
    uint32_t reentries = ++tally->reentries - (step->flags & STEP_OVERFLOW ? 1 : 0);
    if (reentries > tally->max_reentries)
        store_relaxed(&tally->max_reentries, reentries);
}

void stack_push(struct recorder *recorder, uint32_t step, struct zone_handle handle, uint64_t now)
{
    if (step_at(recorder, step)->flags & STEP_REENTRY) {
        count_reentry(recorder, step_at(recorder, step));
        handle.flags |= OPEN_REENTRY;
    }
    handle.flags |= step_at(recorder, step)->flags & STEP_ECHO ? OPEN_ECHO : 0;
    stack_publish_push(stack_top(recorder), step, handle, now);
}

static void stack_pop(struct recorder *recorder)
{
    const struct region_open_zone *zone = innermost_zone(recorder);
    if (timeline_is_on(recorder))
        timeline_add(recorder, recorder->thread->shared.last_ticks);
    if (open_flags(zone) & OPEN_REENTRY)
        tally_of(recorder, step_at(recorder, open_step(zone)))->reentries--;
    stack_publish_pop(stack_top(recorder));
}

static void close_innermost(struct recorder *recorder, uint64_t now)
{
    const struct region_open_zone *zone = innermost_zone(recorder);
    if (!(open_flags(zone) & (OPEN_UNTIMED | OPEN_BLOCK)))
        durations_count(recorder, tally_of(recorder, step_at(recorder, open_step(zone))),
                        now - zone->start_ticks);
    stack_pop(recorder);
    if (open_flags(zone) & OPEN_ECHO)
        echo_zone(recorder, name_of_open_zone(recorder, zone), now - zone->start_ticks,
                  (size_t)(zone - root_zone(recorder)) - 1);
}

void stack_close_unended(struct recorder *recorder, const struct region_open_zone *outermost,
                         uint64_t now)
{
    for (struct region_open_zone *zone = innermost_zone(recorder); zone >= outermost; zone--) {
        if (open_flags(zone) & OPEN_BEGUN)
            warn_for_thread(recorder, WARNING_MISSING_END, name_of_open_zone(recorder, zone),
                            place_of_begun_zone(zone));
        close_innermost(recorder, now);
    }
}

/* Zones with the flag `kept` move down the stack, with no new call and their old start. */
static void close_all_but(struct recorder *recorder, const struct region_open_zone *outermost,
                          uint32_t kept, uint64_t now)
{
    const struct region_open_zone *innermost = innermost_zone(recorder);
    for (const struct region_open_zone *zone = innermost; zone >= outermost; zone--) {
        if (open_flags(zone) & kept)
            stack_pop(recorder);
        else
            close_innermost(recorder, now);
    }
    for (const struct region_open_zone *place = outermost; place <= innermost; place++) {
        struct region_open_zone zone = *place;
        if (open_flags(&zone) & kept)
            stack_push(recorder, steps_resolve(recorder, name_of_open_zone(recorder, &zone)),
                       (struct zone_handle){zone.address, open_flags(&zone) & LASTING_FLAGS},
                       zone.start_ticks);
        if (has_skipped_begins(&zone))
            add_skipped_begins(innermost_zone(recorder),
                               (int32_t)(open_flags(&zone) / OPEN_SKIPPED_BEGIN));
    }
}

void stack_close_through(struct recorder *recorder, const struct region_open_zone *outermost,
                         uint64_t now)
{
    const struct region_open_zone *scope = outermost;
    while (scope <= innermost_zone(recorder) && (open_flags(scope) & (OPEN_CODE | OPEN_BEGUN)))
        scope++;
    stack_close_unended(recorder, scope, now);
    if (scope != outermost)
        close_all_but(recorder, outermost,
                      open_flags(outermost) & OPEN_BEGUN ? OPEN_CODE : OPEN_BEGUN, now);
}

struct region_open_zone *stack_find_scope(const struct recorder *recorder, uintptr_t scope)
{
    for (struct region_open_zone *zone = innermost_zone(recorder); !(open_flags(zone) & OPEN_ROOT);
         zone--)
        if (zone->address == scope)
            return zone;
    return NULL;
}

/* A living variable never shares its address, and is never just below the stack pointer. */
struct region_open_zone *stack_find_abandoned(const struct recorder *recorder,
                                              uintptr_t stack_pointer, uintptr_t new_scope)
{
    /* One that is further below is on another stack, or kept elsewhere by a sanitizer. */
    enum { LARGEST_STACK_FRAME = 128 * 1024, ZONES_TO_LOOK_PAST = 32 };
    struct region_open_zone *found = NULL;
    int patience = ZONES_TO_LOOK_PAST;
    /* A longjmp out of deep recursion leaves many, but so does a sanitizer, at every event. */
    bool variables_are_on_stack = new_scope == 0 || new_scope - stack_pointer < LARGEST_STACK_FRAME;
    for (struct region_open_zone *zone = innermost_zone(recorder);
         !(open_flags(zone) & OPEN_ROOT) && patience > 0; zone--) {
        bool is_below = zone->address < stack_pointer;
        if (zone->address == new_scope ||
            (is_below && stack_pointer - zone->address < LARGEST_STACK_FRAME))
            found = zone;
        if (!is_below || !variables_are_on_stack)
            patience--;
    }
    return found && (found->address == new_scope || !os_on_signal_stack()) ? found : NULL;
}

void stack_stamp(struct recorder *recorder)
{
    for (struct region_open_zone *zone = innermost_zone(recorder);
         open_flags(zone) & OPEN_UNSTAMPED; zone--) {
        store_relaxed(&zone->start_ticks, recorder->thread->shared.last_ticks);
        set_open_zone(zone, open_step(zone), open_flags(zone) & ~OPEN_UNSTAMPED);
    }
}

void stack_empty(struct recorder *recorder)
{
    for (struct region_open_zone *zone = innermost_zone(recorder); !(open_flags(zone) & OPEN_ROOT);
         zone--) {
        if (!(open_flags(zone) & OPEN_UNTIMED))
            add_alone(&tally_of(recorder, step_at(recorder, open_step(zone)))->unfinished_calls, 1);
        stack_pop(recorder);
    }
    set_open_zone(root_zone(recorder), open_step(root_zone(recorder)), OPEN_ROOT);
}

void stack_count_open_calls(struct recorder *recorder, int change)
{
    for (struct region_open_zone *zone = innermost_zone(recorder); !(open_flags(zone) & OPEN_ROOT);
         zone--) {
        struct region_step *step = step_at(recorder, open_step(zone));
        if (open_flags(zone) & OPEN_UNTIMED)
            continue;
        add_alone(&step->calls, (uint64_t)change);
        add_alone(&tally_of(recorder, step)->unfinished_calls, change);
    }
}

void stack_recount_reentries(struct recorder *recorder)
{
    for (uint32_t step = recorder->thread->newest_step; step != 0;
         step = step_at(recorder, step)->next)
        if (step_at(recorder, step)->flags & STEP_OVERFLOW)
            tally_of(recorder, step_at(recorder, step))->reentries = 0;
    for (struct region_open_zone *zone = innermost_zone(recorder); !(open_flags(zone) & OPEN_ROOT);
         zone--)
        if (open_flags(zone) & OPEN_REENTRY)
            count_reentry(recorder, step_at(recorder, open_step(zone)));
}

void stack_restart(struct recorder *recorder, uint64_t now)
{
    for (struct region_open_zone *zone = innermost_zone(recorder); !(open_flags(zone) & OPEN_ROOT);
         zone--) {
        store_relaxed(&zone->start_ticks, now);
        set_open_zone(zone, open_step(zone), open_flags(zone) | OPEN_UNTIMED);
    }
    stack_recount_reentries(recorder);
}

struct saved_zone {
    struct name *name;
    struct zone_handle handle;
    uint64_t open_ticks;
    int32_t skipped_begins;
};

struct saved_stack {
    size_t mapped_size; /* 0 if it is from malloc */
    size_t count;
    uint64_t clears;
    struct saved_zone zones[]; /* the root first */
};

bool stack_save(struct recorder *recorder, bool may_use_malloc)
{
    const struct region_open_zone *zones = root_zone(recorder);
    size_t count = (size_t)(innermost_zone(recorder) - zones) + 1;
    size_t size = sizeof(struct saved_stack) + count * sizeof(struct saved_zone);
    struct saved_stack *saved = may_use_malloc ? malloc(size) : os_private_memory(size);
    if (!saved)
        return false;
    stack_stamp(recorder);
    *saved =
        (struct saved_stack){may_use_malloc ? 0 : size, count, recorder->thread->shared.clears};
    for (size_t i = 0; i < count; i++)
        saved->zones[i] =
            (struct saved_zone){i > 0 ? name_of_open_zone(recorder, &zones[i]) : NULL,
                                {zones[i].address, open_flags(&zones[i]) & LASTING_FLAGS},
                                recorder->thread->shared.last_ticks - zones[i].start_ticks,
                                (int32_t)(open_flags(&zones[i]) / OPEN_SKIPPED_BEGIN)};
    recorder->saved_stack = saved;
    return true;
}

void stack_reopen(struct recorder *recorder, uint64_t now, bool restarts)
{
    const struct saved_stack *saved = recorder->saved_stack;
    restarts |= saved->clears != recorder->thread->shared.clears;
    for (size_t i = 0; i < saved->count; i++) {
        struct saved_zone zone = saved->zones[i];
        zone.handle.flags |= restarts ? OPEN_UNTIMED : 0;
        if (zone.name && stack_reserve(recorder)) {
            uint32_t step = steps_resolve(recorder, zone.name);
            stack_push(recorder, step, zone.handle, restarts ? now : now - zone.open_ticks);
            if (!(zone.handle.flags & OPEN_UNTIMED))
                add_alone(&tally_of(recorder, step_at(recorder, step))->unfinished_calls, -1);
        } else if (zone.handle.flags & OPEN_BEGUN) {
            zone.skipped_begins++;
        }
        add_skipped_begins(innermost_zone(recorder), zone.skipped_begins);
    }
    stack_discard_saved(recorder);
}

void stack_discard_saved(struct recorder *recorder)
{
    if (recorder->saved_stack && recorder->saved_stack->mapped_size > 0)
        os_release_memory(recorder->saved_stack, recorder->saved_stack->mapped_size);
    else if (recorder->saved_stack)
        free(recorder->saved_stack);
    recorder->saved_stack = NULL;
}
