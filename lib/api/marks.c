/* The public functions that open no zone: bytes, labels, messages, frames and counters. */
#include "record/events/marks.h"
#include "lapse.h"
#include "record/events/event.h"
#include "record/events/zones.h"
#include "record/hot_path.h"
#include "record/stack/labels.h"

/* An event that adds to the innermost zone, on whichever path. */
struct addition {
    struct region_open_zone *zone; /* NULL if there is nothing to add to */
    bool is_hot;
};

static ALWAYS_INLINE struct addition start_adding(uintptr_t stack_pointer, bool needs_label)
{
    struct recorder *recorder = this_recorder;
    if (hot_start(recorder, stack_pointer)) {
        struct region_open_zone *zone = innermost_zone(recorder);
        bool is_off = recorder->hot_clock == HOT_CLOCK_OFF;
        if (LIKELY(!is_off && skipped_begins(zone) == 0 && zone->address >= stack_pointer &&
                   (!needs_label || zone->label != 0)))
            return (struct addition){zone, true};
        if (hot_finish(recorder, is_off))
            return (struct addition){NULL, false};
    }
    return (struct addition){event_start_in_zone(stack_pointer, needs_label), false};
}

static ALWAYS_INLINE void finish_adding(struct addition addition)
{
    if (LIKELY(addition.is_hot))
        hot_finish(this_recorder, true);
    else if (addition.zone)
        event_finish(this_recorder);
}

NEVER_INLINE void lapse_add_bytes(uint64_t bytes)
{
    struct addition addition = start_adding(CALLER_STACK(), false);
    if (addition.zone)
        add_alone(&step_of_zone(this_recorder, addition.zone)->bytes, bytes);
    finish_adding(addition);
}

NEVER_INLINE void lapse_set_text(const char *text, size_t length)
{
    struct addition addition = start_adding(CALLER_STACK(), true);
    if (addition.zone)
        label_set_text(this_recorder, addition.zone, (struct text){text, length}, false);
    finish_adding(addition);
}

NEVER_INLINE void lapse_add_text(const char *text, size_t length)
{
    struct addition addition = start_adding(CALLER_STACK(), true);
    if (addition.zone)
        label_set_text(this_recorder, addition.zone, (struct text){text, length}, true);
    finish_adding(addition);
}

NEVER_INLINE void lapse_set_value(uint64_t value, int is_signed)
{
    struct addition addition = start_adding(CALLER_STACK(), true);
    if (addition.zone)
        label_set_value(this_recorder, addition.zone, value, is_signed != 0);
    finish_adding(addition);
}

NEVER_INLINE void lapse_add_message(const char *text, size_t length)
{
    if (!hot_is_off(this_recorder))
        event_add_message((struct text){text, length}, CALLER_STACK());
}

NEVER_INLINE void lapse_end_frame(void)
{
    if (!hot_is_off(this_recorder))
        event_end_frame(NULL, STRETCH_FRAME, CALLER_STACK());
}

NEVER_INLINE void lapse_end_frame_named(const char *name)
{
    if (!hot_is_off(this_recorder))
        event_end_frame(name, STRETCH_FRAME, CALLER_STACK());
}

NEVER_INLINE void lapse_set_counter(lapse_site *site, double value)
{
    if (!hot_is_off(this_recorder))
        event_set_counter(site, NULL, value, CALLER_STACK());
}

NEVER_INLINE void lapse_set_counter_named(const char *name, double value)
{
    if (!hot_is_off(this_recorder))
        event_set_counter(NULL, name ? name : "", value, CALLER_STACK());
}
