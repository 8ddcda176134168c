#include "trace/chunk_packer.h"

#include "trace/thinning.h"

enum {
    MOST_CELLS = 32,
    /* An outline or the sums are kept only if they are this much shorter than the entries. */
    LEAST_SAVING = 4,
    FEWEST_ENTRIES_TO_SHORTEN = 256
};

static void measure_entries(const struct entry_list *list, struct trace_record *record)
{
    uint64_t from = UINT64_MAX;
    uint64_t to = 0;
    uint64_t deepest = 0;
    for (uint32_t i = 0; i < list->entries.count; i++) {
        from = smaller_of(from, list->entries.at[i].start);
        to = larger_of(to, list->entries.at[i].end);
        deepest = larger_of(deepest, list->entries.at[i].depth);
    }
    record->from = from;
    record->to = to;
    record->depths = (uint32_t)deepest + 1;
    record->count = list->entries.count;
    record->flags = list->labels.count > 0 ? CHUNK_HAS_LABELS : 0;
    /* From the first end, as a call that began long before needs no wide cells. */
    while ((record->to - list->entries.at[0].end) >> record->grain_bits >= MOST_CELLS)
        record->grain_bits++;
}

static void add_to_outline(void *context, const struct entry *entry,
                           const struct profile_label *label)
{
    struct chunk_packer *packer = context;
    packer->is_out_of_memory |= !entry_list_add(&packer->brief, *entry, label);
}

static void make_outline(struct chunk_packer *packer, const struct entry_list *list,
                         const struct trace_record *record)
{
    struct thinner thinner = {{add_to_outline, packer},
                              UINT64_C(1) << record->grain_bits,
                              .has_values = record->stream_kind == STREAM_COUNTERS};
    for (uint32_t i = 0; i < list->entries.count; i++)
        thinner_add(&thinner, &list->entries.at[i], entry_label(list, &list->entries.at[i]));
    packer->is_out_of_memory |= !thinner_finish(&thinner);
}

static uint32_t key_of_sum(const struct entry *entry)
{
    return entry->step * 2 + entry->is_wait;
}

static bool add_empty_sum(struct chunk_packer *packer, const struct entry *entry)
{
    if (!ARRAY_FILL(packer->sums_by_step, key_of_sum(entry) + 1) ||
        !ARRAY_APPEND(packer->brief.entries,
                      (struct entry){.step = entry->step, .is_wait = entry->is_wait}))
        return false;
    packer->sums_by_step.at[key_of_sum(entry)] = packer->brief.entries.count;
    return true;
}

/* A sum is a merged entry from 0 to the length of its longest. */
static void make_sums(struct chunk_packer *packer, const struct entry_list *list)
{
    struct entry_list *sums = &packer->brief;
    for (uint32_t i = 0; i < list->entries.count; i++) {
        const struct entry *entry = &list->entries.at[i];
        uint32_t key = key_of_sum(entry);
        if (UNLIKELY(key >= packer->sums_by_step.count || packer->sums_by_step.at[key] == 0) &&
            !add_empty_sum(packer, entry)) {
            packer->is_out_of_memory = true;
            break;
        }
        struct entry *sum = &sums->entries.at[packer->sums_by_step.at[key] - 1];
        sum->count++;
        sum->ticks += entry->ticks;
        sum->end = larger_of(sum->end, entry->ticks);
        sum->has_labels |= entry->label != 0;
    }
    for (uint32_t i = 0; i < sums->entries.count; i++)
        packer->sums_by_step.at[key_of_sum(&sums->entries.at[i])] = 0;
}

/* Returns its size. */
static uint32_t pack_list(struct chunk_packer *packer, const struct entry_list *list, byte_list *to)
{
    uint32_t before = to->count;
    packer->is_out_of_memory |= !columns_pack(list, packer->compressor, &packer->scratch, to);
    return to->count - before;
}

static uint32_t pack_brief(struct chunk_packer *packer, const struct entry_list *list,
                           byte_list *to)
{
    bool pays = packer->brief.entries.count * LEAST_SAVING <= list->entries.count;
    uint32_t size = pays ? pack_list(packer, &packer->brief, to) : 0;
    entry_list_empty(&packer->brief);
    return size;
}

bool chunk_pack(struct chunk_packer *packer, const struct entry_list *list,
                struct trace_record *record, byte_list *to)
{
    bool is_large = list->entries.count >= FEWEST_ENTRIES_TO_SHORTEN;
    measure_entries(list, record);
    if (is_large) {
        make_outline(packer, list, record);
        record->outline_size = pack_brief(packer, list, to);
    }
    if (is_large && record->stream_kind == STREAM_CALLS) {
        make_sums(packer, list);
        record->sums_size = pack_brief(packer, list, to);
    }
    pack_list(packer, list, to);
    return !packer->is_out_of_memory;
}

void chunk_packer_free(struct chunk_packer *packer)
{
    ZSTD_freeCCtx(packer->compressor);
    free(packer->scratch.at);
    entry_list_free(&packer->brief);
    free(packer->sums_by_step.at);
}
