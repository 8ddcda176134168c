#include "record/stack/saved_stack.h"

#include "os/sanitizer.h"
#include "record/stack/labels.h"
#include "record/stack/stack.h"
#include "record/stack/steps.h"

#include <stdlib.h>

struct saved_zone {
    struct name *name;
    struct zone_handle handle;
    region_u64 open_ticks;
    int32_t skipped_begins;
    uint32_t label_flags;
};

struct saved_stack {
    size_t mapped_size; /* 0 if it is from malloc */
    size_t count;
    uint64_t clears;
    struct saved_zone zones[]; /* the root first; the labels of those that have one follow */
};

bool stack_save(struct recorder *recorder, bool may_use_malloc)
{
    const struct region_thread *thread = &recorder->thread->shared;
    const struct region_open_zone *zones = recorder->thread->stack;
    size_t count = (size_t)(innermost_zone(recorder) - zones) + 1;
    size_t size = sizeof(struct saved_stack) + count * sizeof(struct saved_zone);
    for (size_t i = 0; i < count; i++)
        size += open_flags(&zones[i]) & OPEN_LABEL ? sizeof(struct region_label) : 0;
    struct saved_stack *saved = may_use_malloc ? malloc(size) : os_private_memory(size);
    if (!saved)
        return false;
    *saved = (struct saved_stack){may_use_malloc ? 0 : size, count, thread->clears};
    if (may_use_malloc)
        hide_from_leak_check(saved);
    struct region_label *label = (struct region_label *)&saved->zones[count];
    for (size_t i = 0; i < count; i++) {
        if (open_flags(&zones[i]) & OPEN_LABEL)
            copy_for_others(label++, label_of_zone(recorder, &zones[i]), sizeof *label);
        saved->zones[i] =
            (struct saved_zone){name_of_zone(recorder, &zones[i]),
                                {zones[i].address, open_flags(&zones[i]) & LASTING_FLAGS},
                                thread->last_ticks - zones[i].start_ticks,
                                skipped_begins(&zones[i]),
                                open_flags(&zones[i]) & OPEN_LABEL};
    }
    recorder->owner.saved_stack = saved;
    return true;
}

void stack_reopen(struct recorder *recorder, uint64_t now, bool restarts)
{
    const struct saved_stack *saved = recorder->owner.saved_stack;
    const struct region_label *label = (const struct region_label *)&saved->zones[saved->count];
    restarts |= saved->clears != recorder->thread->shared.clears;
    for (size_t i = 0; i < saved->count; i++) {
        struct saved_zone zone = saved->zones[i];
        zone.handle.flags |= restarts ? OPEN_UNTIMED : 0;
        if (zone.name && stack_reserve(recorder)) {
            uint32_t step = steps_resolve(recorder, zone.name);
            stack_push(recorder, step, zone.handle, 0, restarts ? now : now - zone.open_ticks);
            label_restore(recorder, label, zone.label_flags);
            if (!(zone.handle.flags & OPEN_UNTIMED))
                add_alone(&tally_of(recorder, step_at(recorder, step))->unfinished_calls, -1);
        } else if (zone.handle.flags & OPEN_BEGUN) {
            zone.skipped_begins++;
        }
        label += zone.label_flags != 0;
        add_skipped_begins(innermost_zone(recorder), zone.skipped_begins);
    }
    stack_discard_saved(&recorder->owner);
}

void stack_discard_saved(struct stack_owner *owner)
{
    if (owner->saved_stack && owner->saved_stack->mapped_size > 0)
        os_release_memory(owner->saved_stack, owner->saved_stack->mapped_size);
    else if (owner->saved_stack)
        free(owner->saved_stack);
    owner->saved_stack = NULL;
}
