#include "record/timeline/slow_calls.h"

#include "os/sanitizer.h"
#include "record/state/rate.h"
#include "record/state/room.h"
#include "record/warnings.h"

#include <string.h>

enum { SLOW_CALLS_KEPT = 8 };

static bool rule_names_zone(const struct slow_rule *rule, const struct name *zone)
{
    if (zone->kind != ZONE_CODE || rule->size == 0)
        return strcmp(rule->name, zone->text) == 0 || os_matches_glob(rule->name, zone->text);
    size_t length = strlen(rule->name);
    return zone->line - rule->offset < rule->size && length <= zone->file->length &&
           memcmp(zone->file->text + zone->file->length - length, rule->name, length) == 0;
}

/* A new place while the rule has few, and then that of its fastest call if this one is slower. */
static struct ring *choose_place(struct recorder *recorder, uint32_t rule, uint64_t ticks,
                                 uint32_t size)
{
    struct thread_record *thread = recorder->thread;
    struct ring *fastest = NULL;
    uint32_t count = 0;
    for (struct ring *kept = thread->slow_calls; kept; kept = kept->next) {
        kept->ticks = kept->shared.clears == thread->shared.clears ? kept->ticks : 0;
        count += kept->rule == rule;
        fastest = kept->rule == rule && (!fastest || kept->ticks < fastest->ticks) ? kept : fastest;
    }
    struct ring *made =
        count < SLOW_CALLS_KEPT ? ring_create(recorder, SECTION_SLOW_CALL, size) : NULL;
    if (!made && !fastest)
        warn_for_thread(recorder, WARNING_TIMELINE_DROPPED, NULL, NULL);
    if (!made)
        return fastest && fastest->ticks < ticks ? fastest : NULL;
    made->rule = rule;
    made->next = thread->slow_calls;
    thread->slow_calls = made;
    return made;
}

/* How many records the call and those inside it have. */
static uint64_t records_of_call(const struct recorder *recorder, const struct ring *timeline,
                                struct span call, bool *is_cut)
{
    uint64_t end = timeline->shared.end;
    uint64_t oldest =
        larger_of(timeline->shared.first, end - smaller_of(end, ring_capacity(timeline)));
    uint64_t first = end - 1;
    for (; first > oldest; first--) {
        struct region_span record = *ring_span(recorder, timeline, first - 1);
        if (kind_of_record(record) != RING_CALL)
            continue;
        if (span_is_long(record) && first - 1 == oldest)
            break;
        struct span span = span_decode(
            span_is_long(record) ? *ring_span(recorder, timeline, first - 2) : record, record);
        if (span.depth <= call.depth || span.start_ticks < call.start_ticks)
            return end - first;
    }
    *is_cut = oldest > timeline->shared.first;
    return end - first;
}

static void keep_call(struct recorder *recorder, const struct ring *timeline, struct span call,
                      uint32_t rule)
{
    struct ring *kept =
        choose_place(recorder, rule, call.ticks, timeline->most_blocks * (uint32_t)RING_BLOCK_SIZE);
    if (!kept)
        return;
    bool is_cut = false;
    uint64_t wanted = records_of_call(recorder, timeline, call, &is_cut);
    store_release(&kept->shared.serial, kept->shared.serial | 1);
    while (ring_capacity(kept) < wanted && ring_add_block(recorder, kept, ROOM_FOR_NAMES))
        continue;
    uint64_t count = smaller_of(wanted, ring_capacity(kept));
    for (uint64_t i = 0; i < count; i++) {
        struct region_span record =
            *ring_span(recorder, timeline, timeline->shared.end - count + i);
        struct region_span *place = ring_span(recorder, kept, i);
        store_release(&place->start_ticks, record.start_ticks);
        store_release(&place->rest, record.rest);
    }
    kept->ticks = call.ticks;
    store_release(&kept->shared.end, count);
    store_release(&kept->shared.is_cut, is_cut || count < wanted);
    store_release(&kept->shared.clears, recorder->thread->shared.clears);
    store_release(&kept->shared.serial, kept->shared.serial + 1);
}

/* Other threads may be reading the old rules, so new ones get new memory. */
static void take_rules_from_outside(struct anchor *anchor, const struct slow_rules *old,
                                    uint32_t serial)
{
    const struct region_live *live = region_live(&anchor->region);
    char text[sizeof live->slow_rules + 1] = "";
    for (size_t i = 0; i < sizeof live->slow_rules; i++)
        text[i] = load_acquire(&live->slow_rules[i]);
    if (load_acquire(&live->slow_rules_serial) != serial)
        return;
    struct slow_rules *rules = room_allocate_private(anchor, sizeof *rules, ROOM_FOR_ZONES);
    if (rules) {
        hide_from_sanitizer(true);
        *rules = *old;
        slow_rules_add(rules, text);
        hide_from_sanitizer(false);
        store_release(&anchor->later_slow_rules, rules);
    }
    store_release(&anchor->unforked->slow_rules_serial, serial);
}

static const struct slow_rules *known_slow_rules(const struct anchor *anchor)
{
    const struct slow_rules *later = load_acquire(&anchor->later_slow_rules);
    return later ? later : &anchor->settings.slow_rules;
}

static const struct slow_rules *current_slow_rules(struct anchor *anchor)
{
    uint32_t serial = load_acquire(&region_live(&anchor->region)->slow_rules_serial);
    if (serial % 2 == 0 && serial != load_acquire(&anchor->unforked->slow_rules_serial))
        take_rules_from_outside(anchor, known_slow_rules(anchor), serial);
    return known_slow_rules(anchor);
}

void slow_calls_consider(struct recorder *recorder, const struct ring *timeline, struct span call)
{
    const struct slow_rules *rules = current_slow_rules(recorder->anchor);
    const struct name *zone = name_of_step(recorder, step_at(recorder, call.step));
    uint32_t flags = load_relaxed(&step_at(recorder, call.step)->flags);
    bool is_outermost = !(flags & STEP_REENTRY) || (flags & STEP_OVERFLOW);
    double ns_in_tick = rules->count > 0 ? rate_ns_in_tick(recorder->anchor) : 1;
    double notable_ticks = SPAN_LONG_TICKS;
    for (uint32_t i = 0; i < rules->count; i++) {
        const struct slow_rule *rule = &rules->at[i];
        /* With a margin, as the rate is an estimate. */
        double ticks = 0.9 * (double)rule->ns / ns_in_tick;
        notable_ticks = ticks < notable_ticks ? ticks : notable_ticks;
        if (is_outermost && (double)call.ticks * ns_in_tick > (double)rule->ns &&
            rule_names_zone(rule, zone)) {
            keep_call(recorder, timeline, call, i);
            is_outermost = false;
        }
    }
    recorder->thread->notable_ticks = (uint64_t)notable_ticks;
}
