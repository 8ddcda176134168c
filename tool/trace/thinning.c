#include "trace/thinning.h"

union label_room {
    struct profile_label label;
    char bytes[sizeof(struct profile_label) + LABEL_TEXT_MAX + 1];
};

struct timed_value {
    uint64_t ticks;
    uint64_t order;
    double value;
};

/* The cell that is being filled at one depth, or for one counter. */
struct lane {
    uint64_t cell_end;
    struct entry merged; /* its count is 0 while the cell is empty */
    uint64_t longest_ticks;
    struct timed_value least, greatest, last;
    bool has_label;
    uint64_t first_label[sizeof(union label_room) / sizeof(uint64_t)];
};

/* The first depths need no search. */
enum { SHALLOW_LANES = 64 };

static struct lane *find_lane(struct thinner *thinner, const struct entry *entry)
{
    uint32_t key = thinner->has_values ? entry->step : entry->depth;
    if (!ARRAY_FILL(thinner->lanes, SHALLOW_LANES))
        return NULL;
    if (key < SHALLOW_LANES)
        return &thinner->lanes.at[key];
    uint32_t *index = index_map_slot(&thinner->lanes_by_key, key);
    return ARRAY_APPEND_IF_NEW(thinner->lanes, index, (struct lane){0}) ? &thinner->lanes.at[*index]
                                                                        : NULL;
}

static void give_value(const struct thinner *thinner, const struct lane *lane,
                       struct timed_value value)
{
    const struct entry entry = {value.ticks, value.ticks, lane->merged.step, .count = 1};
    const union label_room room = {{bits_of_double(value.value), OPEN_HAS_VALUE, 0}};
    thinner->out.visit(thinner->out.context, &entry, &room.label);
}

static void give_values(const struct thinner *thinner, const struct lane *lane)
{
    bool is_rising = lane->least.order < lane->greatest.order;
    struct timed_value first = is_rising ? lane->least : lane->greatest;
    struct timed_value second = is_rising ? lane->greatest : lane->least;
    bool is_early = lane->last.ticks < thinner->from;
    if (!is_early && first.order < second.order)
        give_value(thinner, lane, first);
    if (!is_early && second.order < lane->last.order)
        give_value(thinner, lane, second);
    give_value(thinner, lane, lane->last);
}

static void give_cell(const struct thinner *thinner, struct lane *lane)
{
    if (lane->merged.count > 0 && thinner->has_values)
        give_values(thinner, lane);
    else if (lane->merged.count > 0)
        thinner->out.visit(thinner->out.context, &lane->merged,
                           lane->has_label ? (const void *)lane->first_label : NULL);
    lane->merged.count = 0;
}

static void merge_value(struct lane *lane, const struct entry *entry, double value)
{
    bool is_first = lane->merged.count == 0;
    lane->merged.step = entry->step;
    lane->last = (struct timed_value){entry->end, lane->merged.count++, value};
    if (is_first || value < lane->least.value)
        lane->least = lane->last;
    if (is_first || value > lane->greatest.value)
        lane->greatest = lane->last;
}

static ALWAYS_INLINE void merge_entry(struct lane *lane, const struct entry *entry,
                                      const struct profile_label *label)
{
    struct entry *merged = &lane->merged;
    lane->has_label = label && merged->count == 0;
    if (lane->has_label)
        memcpy(lane->first_label, label, sizeof *label + label->length + 1);
    if (merged->count == 0) {
        *merged = *entry;
        lane->longest_ticks = entry->ticks;
        return;
    }
    merged->end = larger_of(merged->end, entry->end);
    merged->count += entry->count;
    merged->ticks += entry->ticks;
    if (entry->ticks > lane->longest_ticks) {
        lane->longest_ticks = entry->ticks;
        merged->step = entry->step;
        merged->is_wait = entry->is_wait;
    }
}

static NEVER_INLINE void add_to_any_lane(struct thinner *thinner, const struct entry *entry,
                                         const struct profile_label *label)
{
    struct lane *lane = find_lane(thinner, entry);
    uint64_t width = thinner->cell_ticks;
    bool is_early = thinner->has_values && entry->end < thinner->from;
    bool is_small = is_early || entry->end - entry->start < width;
    thinner->is_out_of_memory |= !lane;
    if (!lane)
        return;
    if (!is_small || entry->start >= lane->cell_end)
        give_cell(thinner, lane);
    if (!is_small) {
        thinner->out.visit(thinner->out.context, entry, label);
        return;
    }
    /* Cells lie on a grid, so that a picture does not shimmer as it is panned. */
    if (lane->merged.count == 0)
        lane->cell_end =
            is_early ? thinner->from : saturating_sum(entry->start - entry->start % width, width);
    if (!thinner->has_values)
        merge_entry(lane, entry, label);
    else if (label)
        merge_value(lane, entry, double_of_bits(label->value));
}

void thinner_add(struct thinner *thinner, const struct entry *entry,
                 const struct profile_label *label)
{
    /* Nearly always, it joins a cell that has been begun. */
    struct lane *lane = entry->depth < SHALLOW_LANES && thinner->lanes.at && !thinner->has_values
                            ? &thinner->lanes.at[entry->depth]
                            : NULL;
    if (lane && lane->merged.count > 0 && entry->start < lane->cell_end &&
        entry->end - entry->start < thinner->cell_ticks)
        merge_entry(lane, entry, label);
    else
        add_to_any_lane(thinner, entry, label);
}

bool thinner_finish(struct thinner *thinner)
{
    for (uint32_t i = thinner->lanes.count; i-- > 0;)
        give_cell(thinner, &thinner->lanes.at[i]);
    free(thinner->lanes.at);
    index_map_free(&thinner->lanes_by_key);
    return !thinner->is_out_of_memory;
}
