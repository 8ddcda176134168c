#include "trace/columns.h"

/* The low bits of a shape. The depth is above them. */
enum {
    SHAPE_HAS_TEXT = 1,
    SHAPE_HAS_VALUE = 2,
    SHAPE_VALUE_IS_SIGNED = 4,
    SHAPE_IS_WAIT = 8,
    SHAPE_IS_MERGED = 16,
    SHAPE_LABEL = SHAPE_HAS_TEXT | SHAPE_HAS_VALUE | SHAPE_VALUE_IS_SIGNED,
    SHAPE_BITS = 5
};

_Static_assert(SHAPE_LABEL *OPEN_HAS_TEXT == OPEN_LABEL, "a label's flags have one order");

enum { DEPTHS_REMEMBERED = 64 };

/* What the entries so far say of the next. Zero is the start. */
struct forecast {
    uint64_t end;
    uint64_t value;
    uint32_t depth;
    uint64_t end_at_depth[DEPTHS_REMEMBERED];
};

/* A call that holds the one before it began soon after its own sibling ended. */
static uint64_t likely_start(const struct forecast *forecast, uint32_t depth)
{
    return depth < forecast->depth ? forecast->end_at_depth[depth % DEPTHS_REMEMBERED]
                                   : forecast->end;
}

static uint64_t likely_end(const struct forecast *forecast, uint64_t start)
{
    return larger_of(start, forecast->end);
}

static void learn_from(struct forecast *forecast, const struct entry *entry)
{
    forecast->end = forecast->end_at_depth[entry->depth % DEPTHS_REMEMBERED] = entry->end;
    forecast->depth = entry->depth;
}

/* The sign goes into the lowest bit. */
static ALWAYS_INLINE uint8_t *encode_distance(uint8_t *out, uint64_t number, uint64_t from)
{
    uint64_t distance = number - from;
    return encode_number(out, distance << 1 ^ (0 - (distance >> 63)));
}

static ALWAYS_INLINE uint64_t decode_distance(struct frame_decoder *in, uint64_t from)
{
    uint64_t number = decode_number(in);
    return from + (number >> 1 ^ (0 - (number & 1)));
}

/* Returns its part of the shape. */
static uint32_t encode_label(uint8_t **out, const struct profile_label *label,
                             struct forecast *forecast)
{
    if (label->flags & OPEN_HAS_TEXT) {
        out[TEXTS] = encode_number(out[TEXTS], label->length);
        out[TEXTS] = mempcpy(out[TEXTS], label->text, label->length);
    }
    if (label->flags & OPEN_HAS_VALUE) {
        out[VALUES] = encode_distance(out[VALUES], label->value, forecast->value);
        forecast->value = label->value;
    }
    return label->flags / OPEN_HAS_TEXT;
}

/* The places in the usual columns are copied, or each byte's store would make it read them again.
 */
static void encode_entries(uint8_t **out, const struct entry_list *list)
{
    struct forecast forecast = {0};
    uint8_t *shapes = out[SHAPES], *steps = out[STEPS], *starts = out[STARTS], *ends = out[ENDS];
    for (uint32_t i = 0, count = list->entries.count; i < count; i++) {
        const struct entry entry = list->entries.at[i];
        uint64_t shape = (uint64_t)entry.depth << SHAPE_BITS | (entry.is_wait ? SHAPE_IS_WAIT : 0);
        if (entry.count != 1 || entry.has_labels || entry.ticks != entry.end - entry.start) {
            shape |= SHAPE_IS_MERGED;
            out[MERGES] = encode_number(out[MERGES], entry.count << 1 | entry.has_labels);
            out[MERGES] = encode_number(out[MERGES], entry.ticks);
        }
        if (entry.label != 0)
            shape |= encode_label(out, label_in(&list->labels, entry.label), &forecast);
        shapes = encode_number(shapes, shape);
        steps = encode_number(steps, entry.step);
        starts = encode_distance(starts, entry.start, likely_start(&forecast, entry.depth));
        ends = encode_distance(ends, entry.end, likely_end(&forecast, entry.start));
        learn_from(&forecast, &entry);
    }
    out[SHAPES] = shapes;
    out[STEPS] = steps;
    out[STARTS] = starts;
    out[ENDS] = ends;
}

bool columns_pack(const struct entry_list *list, ZSTD_CCtx *compressor, byte_list *scratch,
                  byte_list *to)
{
    /* The texts come last, and take no more than they do in the list. */
    size_t room = (size_t)list->entries.count * 2 * LONGEST_NUMBER;
    uint8_t *first =
        byte_list_reserve(scratch, TEXTS * room + list->labels.count * sizeof(uint64_t));
    uint8_t *out[ENTRY_COLUMNS];
    if (!first)
        return false;
    for (size_t i = 0; i < ENTRY_COLUMNS; i++)
        out[i] = first + i * room;
    encode_entries(out, list);

    uint8_t sizes[(1 + ENTRY_COLUMNS) * LONGEST_NUMBER];
    uint8_t *end_of_sizes = encode_number(sizes, list->entries.count);
    struct bytes parts[1 + ENTRY_COLUMNS];
    for (size_t i = 0; i < ENTRY_COLUMNS; i++) {
        parts[1 + i] = (struct bytes){first + i * room, (size_t)(out[i] - first) - i * room};
        end_of_sizes = encode_number(end_of_sizes, parts[1 + i].size);
    }
    parts[0] = (struct bytes){sizes, (size_t)(end_of_sizes - sizes)};
    return compress_parts(compressor, parts, COUNT_OF(parts), to);
}

/* Returns its number in the store. */
static uint32_t decode_label(struct frame_decoder *in, uint32_t flags, struct forecast *forecast,
                             label_store *store)
{
    struct region_label label;
    label.length = flags & OPEN_HAS_TEXT ? decode_number(&in[TEXTS]) : 0;
    if (!in[TEXTS].at || label.length > LABEL_TEXT_MAX ||
        label.length > (size_t)(in[TEXTS].end - in[TEXTS].at)) {
        in[TEXTS].at = NULL;
        return 0;
    }
    memcpy(label.text, in[TEXTS].at, label.length);
    in[TEXTS].at += label.length;
    if (flags & OPEN_HAS_VALUE)
        forecast->value = decode_distance(&in[VALUES], forecast->value);
    label.value = forecast->value;
    return label_store_add(store, &label, flags);
}

static enum read_result decode_entries(struct frame_decoder *in, uint64_t count,
                                       struct entry_list *list)
{
    struct forecast forecast = {0};
    for (uint64_t i = 0; i < count; i++) {
        uint64_t shape = decode_number(&in[SHAPES]);
        struct entry entry = {.step = (uint32_t)decode_number(&in[STEPS]),
                              .depth = (uint32_t)(shape >> SHAPE_BITS),
                              .is_wait = shape & SHAPE_IS_WAIT,
                              .count = 1};
        entry.start = decode_distance(&in[STARTS], likely_start(&forecast, entry.depth));
        entry.end = decode_distance(&in[ENDS], likely_end(&forecast, entry.start));
        entry.ticks = entry.end - entry.start;
        if (shape & SHAPE_IS_MERGED) {
            uint64_t number = decode_number(&in[MERGES]);
            entry.count = number >> 1;
            entry.has_labels = number & 1;
            entry.ticks = decode_number(&in[MERGES]);
        }
        if (shape & SHAPE_LABEL)
            entry.label =
                decode_label(in, (shape & SHAPE_LABEL) * OPEN_HAS_TEXT, &forecast, &list->labels);
        if (entry.end < entry.start)
            return READ_DAMAGED;
        if (entry.label == NO_INDEX || !ARRAY_APPEND(list->entries, entry))
            return READ_NO_MEMORY;
        learn_from(&forecast, &entry);
    }
    for (size_t i = 0; i < ENTRY_COLUMNS; i++)
        if (in[i].at != in[i].end)
            return READ_DAMAGED;
    return READ_OK;
}

static bool find_columns(struct bytes content, struct frame_decoder *in, uint64_t *count)
{
    struct frame_decoder whole = {content.at, (const uint8_t *)content.at + content.size, 0};
    uint64_t sizes[ENTRY_COLUMNS];
    *count = decode_number(&whole);
    for (size_t i = 0; i < ENTRY_COLUMNS; i++)
        sizes[i] = decode_number(&whole);
    for (size_t i = 0; i < ENTRY_COLUMNS; i++) {
        if (!whole.at || sizes[i] > (size_t)(whole.end - whole.at))
            return false;
        in[i] = (struct frame_decoder){whole.at, whole.at + sizes[i], 0};
        whole.at += sizes[i];
    }
    return *count <= MOST_ENTRIES_IN_CHUNK;
}

enum read_result columns_decode(struct bytes content, struct entry_list *list)
{
    struct frame_decoder in[ENTRY_COLUMNS];
    uint64_t count;
    entry_list_empty(list);
    return find_columns(content, in, &count) ? decode_entries(in, count, list) : READ_DAMAGED;
}

enum read_result columns_decode_labels(struct bytes content, struct entry_list *list)
{
    struct frame_decoder in[ENTRY_COLUMNS];
    struct forecast forecast = {0};
    uint64_t count;
    entry_list_empty(list);
    if (!find_columns(content, in, &count))
        return READ_DAMAGED;
    while (in[TEXTS].at != in[TEXTS].end || in[VALUES].at != in[VALUES].end) {
        uint32_t flags = (in[TEXTS].at != in[TEXTS].end ? OPEN_HAS_TEXT : 0) |
                         (in[VALUES].at != in[VALUES].end ? OPEN_HAS_VALUE : 0);
        const struct entry entry = {.label = decode_label(in, flags, &forecast, &list->labels)};
        if (!in[TEXTS].at || !in[VALUES].at || list->entries.count == count)
            return READ_DAMAGED;
        if (entry.label == NO_INDEX || !ARRAY_APPEND(list->entries, entry))
            return READ_NO_MEMORY;
    }
    return READ_OK;
}
