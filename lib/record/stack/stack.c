#include "record/stack/stack.h"

#include "record/frames/active_steps.h"
#include "record/hot_path.h"
#include "record/stack/durations.h"
#include "record/stack/echo.h"
#include "record/stack/labels.h"
#include "record/stack/steps.h"
#include "record/state/room.h"
#include "record/timeline/timeline.h"
#include "record/warnings.h"

#include <string.h>

enum { FIRST_STACK_ENTRIES = 24 };

/* Moves the entries up to the one above the top, for which a stack always has room. */
static bool move_stack(struct recorder *recorder, const struct region_open_zone *from, size_t depth,
                       uint64_t capacity)
{
    struct thread_record *thread = recorder->thread;
    uint32_t offset = recorder_allocate(recorder, capacity * sizeof *from, ROOM_FOR_ESSENTIALS);
    if (offset == 0)
        return false;
    struct os_held_signals held;
    os_hold_signals(&held);
    thread->stack = memcpy(recorder->base + offset, from, (depth + 2) * sizeof *from);
    thread->stack_last = &thread->stack[capacity - 2];
    store_release(&thread->shared.top, offset_in_region(recorder, &thread->stack[depth]));
    os_release_signals(&held);
    return true;
}

bool stack_create(struct recorder *recorder)
{
    const struct region_open_zone root[2] = {
        {.step_and_flags = (uint64_t)OPEN_ROOT << 32 | recorder->thread->root_step,
         .address = UINT64_MAX}};
    return move_stack(recorder, root, 0, FIRST_STACK_ENTRIES);
}

bool stack_reserve(struct recorder *recorder)
{
    const struct thread_record *thread = recorder->thread;
    size_t depth = (size_t)(innermost_zone(recorder) - thread->stack);
    return innermost_zone(recorder) != thread->stack_last ||
           move_stack(recorder, thread->stack, depth, 2 * ((uint64_t)depth + 2));
}

void stack_push(struct recorder *recorder, uint32_t step, struct zone_handle handle, uint64_t calls,
                uint64_t start_ticks)
{
    struct region_open_zone *zone = innermost_zone(recorder) + 1;
    uint32_t flags = prepare_zone(zone, step, step_at(recorder, step), handle);
    if (flags & STEP_IDLE)
        active_steps_add(recorder, step);
    if (flags & STEP_REENTRY)
        prepare_reentry(recorder, zone);
    if (flags & STEP_ECHO)
        add_open_flags(zone, OPEN_ECHO);
    push_zone(recorder, zone, step_at(recorder, step), calls, start_ticks);
}

static void stack_pop(struct recorder *recorder)
{
    if (timeline_is_on(recorder))
        timeline_add(recorder, recorder->thread->shared.last_ticks);
    pop_zone(recorder, innermost_zone(recorder));
}

static void close_innermost(struct recorder *recorder, uint64_t now)
{
    const struct region_open_zone *zone = innermost_zone(recorder);
    if (!(open_flags(zone) & (OPEN_UNTIMED | OPEN_BLOCK)))
        durations_count(recorder, tally_of(recorder, step_of_zone(recorder, zone)),
                        now - zone->start_ticks);
    stack_pop(recorder);
    if (open_flags(zone) & OPEN_ECHO)
        echo_zone(recorder, name_of_zone(recorder, zone), now - zone->start_ticks,
                  (size_t)(zone - recorder->thread->stack) - 1);
}

void stack_close_unended(struct recorder *recorder, const struct region_open_zone *outermost,
                         uint64_t now)
{
    for (struct region_open_zone *zone = innermost_zone(recorder); zone >= outermost; zone--) {
        if (open_flags(zone) & OPEN_BEGUN)
            warn_for_thread(recorder, WARNING_MISSING_END, name_of_zone(recorder, zone),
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
        if (open_flags(&zone) & kept) {
            stack_push(recorder, steps_resolve(recorder, name_of_zone(recorder, &zone)),
                       (struct zone_handle){zone.address, open_flags(&zone) & LASTING_FLAGS}, 0,
                       zone.start_ticks);
            label_restore(recorder, label_of_zone(recorder, &zone), open_flags(&zone));
        }
        add_skipped_begins(innermost_zone(recorder), skipped_begins(&zone));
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
    FOR_EACH_OPEN_ZONE (zone, recorder)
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
    FOR_EACH_OPEN_ZONE (zone, recorder) {
        bool is_below = zone->address < stack_pointer;
        if (zone->address == new_scope ||
            (is_below && stack_pointer - zone->address < LARGEST_STACK_FRAME))
            found = zone;
        if ((!is_below || !variables_are_on_stack) && --patience == 0)
            break;
    }
    return found && (found->address == new_scope || !os_on_signal_stack()) ? found : NULL;
}

void stack_empty(struct recorder *recorder)
{
    FOR_EACH_OPEN_ZONE (zone, recorder) {
        if (!(open_flags(zone) & OPEN_UNTIMED))
            add_alone(&tally_of(recorder, step_of_zone(recorder, zone))->unfinished_calls, 1);
        stack_pop(recorder);
    }
    set_open_zone(recorder->thread->stack, recorder->thread->root_step, OPEN_ROOT);
}

void stack_count_open_calls(struct recorder *recorder, int change)
{
    FOR_EACH_OPEN_ZONE (zone, recorder) {
        struct region_step *step = step_of_zone(recorder, zone);
        if (open_flags(zone) & OPEN_UNTIMED)
            continue;
        add_alone(&step->calls, (uint64_t)change);
        add_alone(&tally_of(recorder, step)->unfinished_calls, change);
    }
}

void stack_recount(struct recorder *recorder)
{
    steps_forget_open_zones(recorder);
    FOR_EACH_OPEN_ZONE (zone, recorder)
        if (open_flags(zone) & OPEN_REENTRY)
            prepare_reentry(recorder, zone);
}

void stack_restart(struct recorder *recorder, uint64_t now)
{
    FOR_EACH_OPEN_ZONE (zone, recorder) {
        store_relaxed(&zone->start_ticks, now);
        add_open_flags(zone, OPEN_UNTIMED);
    }
    stack_recount(recorder);
}
