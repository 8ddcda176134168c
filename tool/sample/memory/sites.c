#include "sample/memory/sites.h"

#include "count/memory/log.h"
#include "sample/paths.h"

#include <math.h>

void sites_add_measures(struct sites *sites, struct builder *builder, bool are_exact)
{
    for (size_t i = 0; i < MEMORY_MEASURES; i++) {
        /* When the peak comes depends on how threads happen to meet. */
        const struct measure kind = {.quality = are_exact ? QUALITY_EXACT : QUALITY_SAMPLED,
                                     .known =
                                         KNOWN_ON_PATHS | (i < MEMORY_SUMS ? 0 : KNOWN_AS_LEVEL),
                                     .is_repeatable = are_exact && i != MEMORY_PEAK};
        uint32_t column =
            builder_add_measure(builder, text_of_string(memory_names[i]),
                                i == MEMORY_ALLOCATIONS ? memory_names[i] : "bytes", kind);
        sites->first_column = i == 0 ? column : sites->first_column;
    }
}

uint32_t sites_find(struct sites *sites, struct built_path path)
{
    uint32_t *index = index_map_slot(&sites->by_path, (uint64_t)path.thread << 32 | path.step);
    return ARRAY_APPEND_IF_NEW(sites->list, index, (struct site){.path = path}) ? *index : NO_INDEX;
}

uint64_t sites_add_block(struct sites *sites, uint32_t site, uint64_t size, uint64_t weight)
{
    struct site *own = &sites->list.at[site];
    if (weight >= CERTAIN_WEIGHT) {
        own->certain[MEMORY_ALLOCATED] += size;
        own->certain[MEMORY_ALLOCATIONS]++;
        return size;
    }
    double blocks = -1 / expm1(-(double)larger_of(weight, 1) / (double)CERTAIN_WEIGHT);
    own->estimated[MEMORY_ALLOCATED] += blocks * (double)size;
    own->estimated[MEMORY_ALLOCATIONS] += blocks;
    return (uint64_t)llround(blocks * (double)size);
}

static uint64_t leaked_by(const struct sites *sites, const struct holding *holding)
{
    return sites->list.at[holding->site].is_of_runtime ? 0 : holding->in_use;
}

void sites_settle_heap(struct sites *sites, const struct heap *heap)
{
    for (uint32_t i = 0; i < heap->holdings.count; i++) {
        const struct holding *holding = &heap->holdings.at[i];
        sites->list.at[holding->site].peak += holding_at_peak(heap, holding);
        sites->list.at[holding->site].leaked += leaked_by(sites, holding);
    }
}

static void charge(const struct sites *sites, struct builder *copy, struct built_path path,
                   uint32_t measure, uint64_t figure)
{
    builder_charge_step(copy, path.thread, path.step, sites->first_column + measure, figure);
}

void sites_charge_heap(const struct sites *sites, const struct heap *heap, struct builder *copy)
{
    for (uint32_t i = 0; i < heap->holdings.count; i++) {
        const struct holding *holding = &heap->holdings.at[i];
        struct built_path path = sites->list.at[holding->site].path;
        charge(sites, copy, path, MEMORY_PEAK, holding_at_peak(heap, holding));
        charge(sites, copy, path, MEMORY_LEAKED, leaked_by(sites, holding));
    }
}

/* The part of a row's sum that no certain block has, and the estimates that share it. */
struct rest {
    uint64_t figure, charged;
    double estimated, passed;
};

static void charge_sum(const struct sites *sites, const row_sums_list *sums, uint32_t measure,
                       struct rest *rests, struct builder *copy)
{
    for (uint32_t row = 0; row < sums->count; row++)
        rests[row] = (struct rest){.figure = sums->at[row].of[measure]};
    for (uint32_t i = 0; i < sites->list.count; i++) {
        const struct site *site = &sites->list.at[i];
        struct rest *rest = &rests[site->path.thread];
        rest->figure = ticks_since(rest->figure, site->certain[measure]);
        rest->estimated += site->estimated[measure];
    }
    for (uint32_t i = 0; i < sites->list.count; i++) {
        const struct site *site = &sites->list.at[i];
        struct rest *rest = &rests[site->path.thread];
        uint64_t before = rest->charged;
        /* The running sum is rounded, so that nothing is lost. */
        if ((rest->passed += site->estimated[measure]) > 0)
            rest->charged =
                (uint64_t)llround(rest->passed / rest->estimated * (double)rest->figure);
        charge(sites, copy, site->path, measure, site->certain[measure] + rest->charged - before);
    }
    for (uint32_t row = 0; row < sums->count; row++)
        if (rests[row].figure > rests[row].charged)
            charge(sites, copy,
                   (struct built_path){row, paths_find_row(copy, row, 0, UNSAMPLED_ROW)}, measure,
                   rests[row].figure - rests[row].charged);
}

void sites_charge(const struct sites *sites, const row_sums_list *sums, struct builder *copy)
{
    struct rest *rests = calloc(copy->threads.count + 1, sizeof *rests);
    for (uint32_t measure = 0; builder_has_memory(copy, rests) && measure < MEMORY_SUMS; measure++)
        charge_sum(sites, sums, measure, rests, copy);
    for (uint32_t i = 0; i < sites->list.count; i++) {
        charge(sites, copy, sites->list.at[i].path, MEMORY_PEAK, sites->list.at[i].peak);
        charge(sites, copy, sites->list.at[i].path, MEMORY_LEAKED, sites->list.at[i].leaked);
    }
    free(rests);
}

void sites_free(struct sites *sites)
{
    free(sites->list.at);
    index_map_free(&sites->by_path);
}
