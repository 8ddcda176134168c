/* Labels of calls, and messages. Unlike a profile's texts, they go when their owner does. */
#ifndef LAPSE_PROFILE_LABELS_H
#define LAPSE_PROFILE_LABELS_H

#include "profile/containers.h"
#include "region/span_codec.h"
#include "text/safe_text.h"

struct profile_label {
    uint64_t value;
    uint32_t flags; /* of OPEN_LABEL */
    uint32_t length;
    char text[];
};

/* Labels one after another. One is known by a number above 0, and 0 is none. */
typedef ARRAY_OF(uint64_t) label_store;

/* Returns its number, 0 if `flags` are, or NO_INDEX without memory. */
INTERNAL uint32_t label_store_add(label_store *store, const struct region_label *label,
                                  uint32_t flags);
/* The opposite. Returns the flags. `label` may be NULL. */
INTERNAL uint32_t label_to_record(const struct profile_label *label, struct region_label *record);
/* Its number as it was given: with a sign if its type had one. */
INTERNAL void label_format_value(const struct profile_label *label, char digits[24]);
/* Its text and its number, fit for a terminal, each after two spaces. `label` may be NULL. */
INTERNAL void label_print(FILE *to, const struct profile_label *label);

/* NULL for 0. It holds until the next is added. */
static inline const struct profile_label *label_in(const label_store *store, uint32_t number)
{
    return number ? (const struct profile_label *)&store->at[number - 1] : NULL;
}

/* Its bytes are NULL if there is no label, or it has no text. */
static inline struct text label_text(const struct profile_label *label)
{
    bool has_text = label && (label->flags & OPEN_HAS_TEXT);
    return (struct text){has_text ? label->text : NULL, has_text ? label->length : 0};
}

static inline bool label_has_value(const struct profile_label *label)
{
    return label && (label->flags & OPEN_HAS_VALUE);
}

#endif
