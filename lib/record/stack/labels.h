/* The text and the number of an open zone's call. Each depth of a stack has one record for them. */
#ifndef LAPSE_RECORD_STACK_LABELS_H
#define LAPSE_RECORD_STACK_LABELS_H

#include "record/state/open_zones.h"
#include "record/state/room.h"
#include "record/warnings.h"
#include "text/safe_text.h"

#include <string.h>

/* Gives the entry its record, if it has none yet. */
static inline bool label_reserve(struct recorder *recorder, struct region_open_zone *zone)
{
    if (zone->label == 0)
        store_release(&zone->label,
                      recorder_allocate(recorder, sizeof(struct region_label), ROOM_FOR_ZONES));
    if (zone->label == 0)
        warn_for_thread(recorder, WARNING_LABEL_DROPPED, name_of_zone(recorder, zone), NULL);
    return zone->label != 0;
}

/* Puts the text after the label's first `kept` bytes. What does not fit is cut between characters.
 */
static ALWAYS_INLINE void label_copy_text(struct region_label *label, size_t kept, struct text text)
{
    size_t length = text.bytes ? (size_t)smaller_of(text.length, LABEL_TEXT_MAX - kept) : 0;
    for (int back = 0;
         back < 3 && length > 0 && length < text.length && (text.bytes[length] & 0xc0) == 0x80;
         back++)
        length--;
    size_t at = 0;
    for (uint64_t word; kept == 0 && at + sizeof word <= length; at += sizeof word) {
        memcpy(&word, text.bytes + at, sizeof word);
        store_relaxed(&label->text[at / sizeof word], word);
    }
    for (; at < length; at++)
        store_relaxed((char *)label->text + kept + at, text.bytes[at]);
    store_release(&label->length, kept + length);
}

/* The entry must have its record. */
static ALWAYS_INLINE void label_set_text(const struct recorder *recorder,
                                         struct region_open_zone *zone, struct text text,
                                         bool adds_line)
{
    struct region_label *label = label_of_zone(recorder, zone);
    if (adds_line && (open_flags(zone) & OPEN_HAS_TEXT)) {
        label_copy_text(label, (size_t)label->length, (struct text){"\n", 1});
        label_copy_text(label, (size_t)label->length, text);
        return;
    }
    /* A kill must not leave half of the old text under the new. */
    uint32_t step = open_step(zone);
    uint32_t flags = open_flags(zone);
    if (UNLIKELY(flags & OPEN_HAS_TEXT))
        set_open_zone(zone, step, flags & ~OPEN_HAS_TEXT);
    signal_fence();
    label_copy_text(label, 0, text);
    set_open_zone(zone, step, flags | OPEN_HAS_TEXT);
}

static ALWAYS_INLINE void label_set_value(const struct recorder *recorder,
                                          struct region_open_zone *zone, uint64_t value,
                                          bool is_signed)
{
    store_relaxed(&label_of_zone(recorder, zone)->value, value);
    set_open_zone(zone, open_step(zone),
                  (open_flags(zone) & ~OPEN_VALUE_IS_SIGNED) | OPEN_HAS_VALUE |
                      (is_signed ? OPEN_VALUE_IS_SIGNED : 0));
}

/* For a zone that has been opened again in another place. `flags` are those that it had. */
static inline void label_restore(struct recorder *recorder, const struct region_label *label,
                                 uint32_t flags)
{
    struct region_open_zone *zone = innermost_zone(recorder);
    if (!(flags & OPEN_LABEL) || !label_reserve(recorder, zone))
        return;
    if (flags & OPEN_HAS_TEXT)
        label_set_text(recorder, zone,
                       (struct text){(const char *)label->text, (size_t)label->length}, false);
    if (flags & OPEN_HAS_VALUE)
        label_set_value(recorder, zone, label->value, (flags & OPEN_VALUE_IS_SIGNED) != 0);
}

#endif
