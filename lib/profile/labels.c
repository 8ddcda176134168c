#include "profile/labels.h"

#include <inttypes.h>

uint32_t label_store_add(label_store *store, const struct region_label *label, uint32_t flags)
{
    uint32_t length =
        flags & OPEN_HAS_TEXT ? (uint32_t)smaller_of(label->length, LABEL_TEXT_MAX) : 0;
    uint32_t number = store->count + 1;
    if (!(flags & (OPEN_HAS_TEXT | OPEN_HAS_VALUE)))
        return 0;
    /* With a NUL after the text. */
    if (!ARRAY_GROW(*store,
                    (uint32_t)((sizeof(struct profile_label) + length) / sizeof *store->at + 1)))
        return NO_INDEX;
    struct profile_label *added = (struct profile_label *)&store->at[number - 1];
    added->value = flags & OPEN_HAS_VALUE ? label->value : 0;
    added->flags = flags & OPEN_LABEL;
    added->length = length;
    memcpy(added->text, label->text, length);
    return number;
}

uint32_t label_to_record(const struct profile_label *label, struct region_label *record)
{
    if (!label)
        return 0;
    *record = (struct region_label){.value = label->value, .length = label->length};
    memcpy(record->text, label->text, label->length);
    return label->flags;
}

void label_format_value(const struct profile_label *label, char digits[24])
{
    bool is_negative = (label->flags & OPEN_VALUE_IS_SIGNED) && label->value >> 63;
    snprintf(digits, 24, "%s%" PRIu64, is_negative ? "-" : "",
             is_negative ? 0 - label->value : label->value);
}

void label_print(FILE *to, const struct profile_label *label)
{
    char digits[24];
    if (label_text(label).bytes) {
        fputs("  \"", to);
        safe_text_print(to, label_text(label));
        fputc('"', to);
    }
    if (label_has_value(label)) {
        label_format_value(label, digits);
        fprintf(to, "  %s", digits);
    }
}
